// The web page, whose files are in the folder page.
#include "runtime/tools/server/Service.h"

namespace heddle::server {
namespace {

constexpr const char *pageHtml =
#include "page/index.html.inc"
    ;
constexpr const char *pageStyle =
#include "page/page.css.inc"
    ;
constexpr const char *pageScript =
#include "page/page.js.inc"
    ;
constexpr const char *pageIcon =
#include "page/icon.svg.inc"
    ;

/// The policy has the browser fetch nothing from elsewhere, and run no script but the page's own.
Response pageFile(std::string_view type, const char *text) {
  return {.type = fmt::format("{}; charset=utf-8", type),
          .body = text,
          .headers = {{"Content-Security-Policy", "default-src 'self'; base-uri 'none'; "
                                                  "form-action 'none'; frame-ancestors 'none'"}}};
}

} // namespace

std::span<const Route> pageRoutes() {
  using enum Route::Audience;
  static constexpr Route routes[] = {
      {"/", Route::Get, Anyone, [](Call &) { return pageFile("text/html", pageHtml); }},
      {"/page.css", Route::Get, Anyone, [](Call &) { return pageFile("text/css", pageStyle); }},
      {"/page.js", Route::Get, Anyone,
       [](Call &) { return pageFile("text/javascript", pageScript); }},
      {"/icon.svg", Route::Get, Anyone,
       [](Call &) { return pageFile("image/svg+xml", pageIcon); }}};
  return routes;
}

} // namespace heddle::server
