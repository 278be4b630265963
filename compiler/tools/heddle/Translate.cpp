#include "compiler/target/Platform.h"
#include "compiler/tools/heddle/Cache.h"
#include "compiler/tools/heddle/Outputs.h"
#include "runtime/support/Error.h"
#include "runtime/tools/translator/Options.h"

namespace heddle {

int translate(BuildFlags flags, std::vector<std::string> arguments, Reporter &reporter) {
  std::vector<const char *> argv{"heddle"};
  for (const std::string &argument : arguments)
    argv.push_back(argument.c_str());
  const auto parsed = runtime::parseOptions(/*program=*/nullptr, "heddle",
                                            static_cast<int>(argv.size()), argv.data());
  if (const auto *status = std::get_if<runtime::ExitStatus>(&parsed))
    return status->value;
  const auto &options = std::get<runtime::TranslatorOptions>(parsed);
  flags.attentionMaps |= options.translate.attention.has_value();

  if (!platformNamed(flags.target).isHost())
    throw Error("--target {} is for another machine; use heddle build", flags.target);
  Build job(flags, reporter);
  // The translator guards its own input, but knows nothing of the files that it was made from.
  for (const std::string &output : {options.output, options.attentionSvg.value_or("-")})
    if (output != "-")
      checkIsNoInput(output, job.inputs);
  become(compileIntoCache(job, reporter), std::move(arguments), reporter);
}

} // namespace heddle
