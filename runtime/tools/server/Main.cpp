#include "runtime/tools/server/Service.h"
#include "runtime/tools/server/http/Listener.h"

namespace heddle::server {
namespace {

int serve(int argc, const char *const *argv) {
  const auto parsed = parseServerOptions(argc, argv);
  if (const auto *status = std::get_if<runtime::ExitStatus>(&parsed))
    return status->value;
  const auto &options = std::get<ServerOptions>(parsed);

  Listener listener(options.host, options.port);
  Service service(options);
  runtime::printMessage(fmt::format("heddle: serving {} languages at http://{}\n",
                                    service.translators.languages().size(), listener.address()));
  listener.run(service.site);
  runtime::printMessage("heddle: stopped\n");
  return EXIT_SUCCESS;
}

} // namespace
} // namespace heddle::server

int main(int argc, char **argv) {
  return heddle::runtime::runMain(
      [&](const char * /*name*/) { return heddle::server::serve(argc, argv); });
}
