#include "runtime/text/Figures.h"
#include "runtime/support/Utf8.h"

#include <gmock/gmock.h>

namespace heddle::runtime {
namespace {

struct FigureCase {
  Text source, translation;
  /// The figures that it has changed, as it should have them, between bars.
  std::string changed = {};
};

void expectFigures(const char *from, const char *to, const std::vector<FigureCase> &cases) {
  for (const auto &[source, translation, expected] : cases) {
    std::string changed;
    for (const Substitution &figure :
         Figures(source, Notation::named(from), Notation::named(to)).changedIn(translation))
      changed += (changed.empty() ? "" : "|") + encodeUtf8(figure.text);
    EXPECT_EQ(changed, expected) << encodeUtf8(source) << " as " << encodeUtf8(translation);
  }
}

TEST(Figures, ComparesNumbersByValue) {
  expectFigures("en", "de",
                {{U"1,400.5 men", U"1 400,50 Mann"},
                 {U"1,400 men", U"1,400 Mann", "1.400"},
                 {U"2 billion", U"2.000 Mio."},
                 {U"2 billion", U"2 Billionen", "2 Milliarden"},
                 {U"a 5-year-old came 3rd", U"ein Fünfjähriger wurde Dritter"},
                 {U"in 1914-18", U"von 1914 bis 1918"},
                 {U"in 1914-18", U"von 1914-1914", "1914-18"},
                 {U"the A380 at -5", U"der A320 bei 5", "A380|5"},
                 {U"12345678901234567890", U"12345678901234567891", "12345678901234567890"},
                 {U"3.11.7 on 192.168.100.200", U"3.11.7 auf 192.168.100.200"}});
}

TEST(Figures, ComparesUnitsAndCurrencies) {
  expectFigures("en", "de",
                {{U"6 feet", U"1,8 m"},
                 {U"6 feet", U"6 Meter", "6 Fuß"},
                 {U"six feet", U"sechs Meter", "Fuß"},
                 {U"twenty-five miles", U"fünfundzwanzig Kilometer", "Meilen"},
                 {U"one and a half miles", U"anderthalb Kilometer", "Meilen"},
                 {U"two billion", U"zwei Billionen", "Milliarden"},
                 {U"twenty-five miles", U"25 Meilen"},
                 {U"1 mile", U"1 km", "1 Meile"},
                 {U"5 to 10 miles", U"8 bis 16 km"},
                 {U"70 mph", U"70 km/h", "70 mph"},
                 {U"90 °F", U"32 Grad Celsius"},
                 {U"£120m", U"120 Millionen britische Pfund"},
                 {U"£120m", U"120 Mio. Euro", "£120 Millionen"},
                 {U"a 10% rise", U"ein 10-prozentiger Anstieg"}});
  expectFigures("en", "fr", {{U"€5 million", U"5 millions d'euros"}});
  expectFigures("de", "en", {{U"1.400 Meter", U"1,400 feet", "1,400 metres"}});
}

TEST(Figures, ComparesTimesAndDates) {
  expectFigures("en", "de",
                {{U"at 1:10 p.m. today", U"um 13.10 Uhr"},
                 {U"at 1:10 p.m. today", U"um 1:10 Uhr", "13:10 Uhr"},
                 {U"at 12:15 AM", U"um 12.15 Uhr", "0:15 Uhr"},
                 {U"at 7:30", U"um 19.30 Uhr"},
                 {U"7-9 pm", U"von 19 bis 21 Uhr"},
                 {U"7-9 pm", U"von 7 bis 21 Uhr", "19:00 Uhr-21:00 Uhr"},
                 {U"12/31/2026", U"am 31. Dezember 2026"},
                 {U"12/31/2026", U"am 12.31.2026", "31. Dezember 2026"},
                 {U"03/04/2026", U"am 03.04.2026", "03/04/2026"},
                 {U"from 9 to 5 pm", U"von 21 bis 17 Uhr", "9"},
                 {U"June 3 - 7 p.m.", U"vom 3. bis 19. Juni", "19:00 Uhr"},
                 {U"May 5, 2020", U"am 5.5.2020"},
                 {U"May 5", U"am 5. März", "Mai"}});
  expectFigures("de", "en", {{U"um 19 Uhr", U"at 7 p.m."}, {U"Seite 12 am Ende", U"page 12"}});
}

TEST(Figures, LeavesARightTranslationAlone) {
  expectFigures("en", "de",
                {{U"Theresa May, 61, left", U"Frau May, 61, ging"},
                 {U"on June 3 - 7 p.m.", U"am 3. Juni - 19 Uhr"},
                 {U"See section 5.301", U"Siehe Abschnitt 5.301"},
                 {U"Two thousand came", U"Zweitausend kamen"},
                 {U"on your own two feet", U"auf eigenen Beinen"},
                 {U"a \U0001e4f1 b", U"a \U0001e4f1 b"}});
  expectFigures("fr", "en",
                {{U"24 heures sur 24", U"24 hours a day"},
                 {U"il y a 2 heures", U"two hours ago"},
                 {U"à 19 heures, le 3 mai", U"on May 3 at 7 p.m."},
                 {U"1 400,5 mètres", U"1,400.5 metres"}});
  expectFigures("en", "es", {{U"$2 billion on May 3", U"2 mil millones de dólares el 3 de mayo"}});
  expectFigures("en", "ro",
                {{U"20 million euros", U"20 de milioane de euro"},
                 {U"30 miles", U"30 de kilometri", "30 mile"}});
}

TEST(Figures, ComparesNumbersAloneWithoutATable) {
  expectFigures("en", "pl",
                {{U"$1,400 for 6 feet", U"1.400 dolarów za 6 stóp"},
                 {U"120 million on May 5 at 1:10 p.m.", U"120 milionów 5 maja o 13:10"},
                 {U"120 million", U"20 milionów", "120 million"}});
  expectFigures("en", "zh", {{U"120 million", U"1.2亿"}});
  expectFigures("zh", "en", {{U"12月3万5000人", U"35,000 people in December"}});
}

TEST(Figures, MendsCopiedSeparators) {
  std::u32string translation = U"1,400.50 $ für 3.110 auf 10.200.100.250";
  Figures(U"$1,400.50 for 3.110 on 10.200.100.250", Notation::named("en"), Notation::named("de"))
      .mendSeparators(translation);
  EXPECT_EQ(encodeUtf8(translation), "1.400,50 $ für 3.110 auf 10.200.100.250");
}

} // namespace
} // namespace heddle::runtime
