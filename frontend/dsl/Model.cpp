#include "frontend/dsl/Tracer.h"

#include <heddle/model.h>

namespace heddle {

template <int>
Tensor parameter(const Scope &name, const std::vector<int> &shape, Init init, Location location) {
  Call call(fmt::format("parameter '{}'", name.path()), location);
  const mlir::Type type = call.constantType(shape);
  ParameterOp &op = call.tracer.parameters[name.path()];
  if (!op)
    op = ParameterOp::create(call.builder, call.location, type, name.path(),
                             llvm::APFloat(init.mean), llvm::APFloat(init.deviation));
  if (op.getType() != type)
    call.reject("is {} here, but {} at {}", describe(type), describe(op.getType()),
                sourceLine(op.getLoc()));
  return wrap(op);
}

template <class Op>
static Indices indicesOf(Call &call, mlir::Value sequences) {
  return Indices(wrap(call.infer<Op>(sequences)).opaque());
}

template <int>
Indices positions(Indices tokens, Location location) {
  Call call("positions", location);
  const Domain side = sideOf(call.matrix(Tensor(tokens.opaque())).getType());
  return indicesOf<PositionsOp>(call, call.tracer.sequences(side));
}

Indices Model::source(Location location) {
  Call call("source", location);
  return indicesOf<TokensOp>(call, tracer.sequences(Domain::Source));
}

Indices Model::target(Location location) {
  Call call("target", location);
  return indicesOf<TokensOp>(call, tracer.sequences(Domain::Target));
}

int Model::option(const std::string &name, int fallback) {
  return tracer.options.get(name, fallback);
}

double Model::option(const std::string &name, double fallback) {
  return tracer.options.get(name, fallback);
}

bool Model::option(const std::string &name, bool fallback) {
  return tracer.options.get(name, fallback);
}

std::string Model::option(const std::string &name, const char *fallback) {
  return option(name, std::string(fallback));
}

std::string Model::option(const std::string &name, const std::string &fallback) {
  return tracer.options.get(name, fallback);
}

template <class Item>
std::vector<Item> Model::option(const std::string &name, const std::vector<Item> &fallback) {
  return tracer.options.get(name, fallback);
}

int Model::option(const std::string &name, int fallback, int ifNull) {
  return option(name, tracer.options.isNull(name) ? ifNull : fallback);
}

double Model::option(const std::string &name, double fallback, double ifNull) {
  return option(name, tracer.options.isNull(name) ? ifNull : fallback);
}

int Model::maxLength() const { return static_cast<int>(tracer.info.maxLength); }

bool Model::stores(const Scope &name) const { return tracer.options.isStored(name.path()); }

void Model::tie(const std::vector<std::string> &names) { tracer.info.tied.push_back(names); }

void Model::ignore(const std::string &name) { tracer.info.ignored.push_back(name); }

void Model::keepInF32(const Scope &s) { tracer.info.exact.push_back(s.path()); }

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it is the model that is rejected.
void Model::reject(const std::string &reason, Location location) {
  throw Error("{}:{}: {}", location.file_name(), location.line(), reason);
}

// Definitions link against these. See HEDDLE_OVERRIDABLE.
template Tensor parameter(const Scope &, const std::vector<int> &, Init, Location);
template Indices positions(Indices, Location);
template std::vector<int> Model::option(const std::string &, const std::vector<int> &);
template std::vector<double> Model::option(const std::string &, const std::vector<double> &);
template std::vector<std::string> Model::option(const std::string &,
                                                const std::vector<std::string> &);

} // namespace heddle
