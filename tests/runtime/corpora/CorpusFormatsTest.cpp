// Corpora that have both sides in one file.

#include "runtime/corpora/Corpus.h"
#include "tests/runtime/support/TestFiles.h"

namespace heddle::test {
namespace {

using testing::ElementsAre;

struct CorpusFormats : testing::Test {
  std::vector<std::string> read(const std::string &name, const std::string &bytes,
                                const Sides &sides = {.pair = "en-de"}) const {
    std::vector<std::string> pairs;
    forEachPair({folder.write(name, bytes), {}, sides}, [&](const TextPair &pair) {
      pairs.push_back(fmt::format("{}|{}", pair.source, pair.target));
    });
    return pairs;
  }

  /// `text` has only Latin-1.
  static std::string inUtf16(std::u16string_view text) {
    return "\xff\xfe" + bytesOf(std::vector(text.begin(), text.end()));
  }

  static std::string memory(const std::string &units) {
    return "<tmx version='1.4'><header srclang='en-US'/>\n<body>" + units + "</body></tmx>";
  }

  static std::string variant(const std::string &language, const std::string &text) {
    return fmt::format("<tuv xml:lang='{}'><seg>{}</seg></tuv>", language, text);
  }

  ScratchFolder folder;
};

TEST_F(CorpusFormats, GiveTheSamePairs) {
  const std::pair<const char *, std::string> files[] = {
      {"raw.tsv", "\"Go,\" I say.\tGeh, sag ich.\nOil\tÖl\n"},
      {"raw.txt",
       "\ufeffOur strings\r\n\r\nen\tde\r\n\"Go,\" I say.\tGeh, sag ich.\r\n\t\r\nOil\tÖl"},
      {"turned.tsv", "Deutsch\tEnglish (US)\nGeh, sag ich.\t\"Go,\" I say.\nÖl\tOil\n"},
      {"excel.tsv", "\"\"\"Go,\"\" I say.\"\t\"Geh, sag ich.\"\t\nOil\tÖl\t\n"},
      {"excel.txt", inUtf16(u"\"\"\"Go,\"\" I say.\"\t\"Geh,\nsag ich.\"\r\nOil\tÖl\r\n")},
      {"numbered.tsv", "1\t\"Go,\" I say.\tGeh, sag ich.\t0.9\n2\tOil\tÖl\t0.7\n"},
      {"plain.csv", "\"\"\"Go,\"\" I say.\", \"Geh, sag ich.\"\nOil,Öl\n"},
      {"titled.csv",
       "Export, March\n,\nid,fr,de_DE,en_US\n"
       "a,,\"Geh, sag ich.\",\"\"\"Go,\"\" I say.\"\nid,fr,de_DE,en_US\nb,x,Öl,Oil\n"},
      {"german.CSV", "sep=;\nTarget;Source text\nGeh, sag ich.;\"\"\"Go,\"\" I say.\"\nÖl;Oil\n"},
      {"hub.jsonl", R"({"id": 1, "translation": {"de": "Geh, sag ich.", "en": "\"Go,\" I say."}})"
                    "\r\n\r\n"
                    R"({"translation": {"en": "Oil", "fr": "Huile", "de": "\u00d6l"}})"},
      {"flat", R"({"source": "\"Go,\"\nI say.", "target": "Geh, sag ich."})"
               "\n"
               R"({"en": "Oil", "de": "Öl"})"},
      {"tags.tmx",
       "<?xml version='1.0' encoding='UTF-16'?><!DOCTYPE tmx SYSTEM 'tmx14.dtd'>" +
           memory("<tu><note>No.</note>" +
                  variant("DE-de", "\n  <hi>Geh</hi>, <ph>{1}<sub>x</sub></ph> sag ich.") +
                  variant("en-US", "<bpt i='1'>&lt;b></bpt>&quot;Go,\"<ept i='1'/> I say.") +
                  "</tu><tu>" + variant("en", "<![CDATA[Oil]]>") + variant("fr", "Huile") +
                  variant("de", "&#214;l") + "</tu>")},
      {"wide.xml",
       inUtf16(u"<?xml version='1.0' encoding='utf-8'?><tmx><tu><tuv lang='EN'><seg>"
               u"\"Go,\" I say.</seg></tuv><tuv lang='DE'><seg>Geh, sag ich.</seg></tuv>"
               u"</tu><tu><tuv lang='EN'><seg>Oil</seg></tuv><tuv lang='DE'><seg>Öl</seg>"
               u"</tuv></tu></tmx>")}};
  for (const auto &[name, bytes] : files)
    EXPECT_THAT(read(name, bytes), ElementsAre("\"Go,\" I say.|Geh, sag ich.", "Oil|Öl")) << name;
}

TEST_F(CorpusFormats, TellQuotesThatAreTextFromThoseThatAreNot) {
  EXPECT_THAT(read("a.tsv", "\"Go.\"\t\"Geh.\"\nOil\tÖl\n"),
              ElementsAre("\"Go.\"|\"Geh.\"", "Oil|Öl"));
  EXPECT_THAT(read("a.tsv", "\"Go.\"\t\"Geh.\"\n\"Oil\"\t\"Öl\"\n"),
              ElementsAre("Go.|Geh.", "Oil|Öl"));
  EXPECT_THAT(read("a.tsv", "\"Go.\tGeh.\nNow.\"\tJetzt.\n"),
              ElementsAre("\"Go.|Geh.", "Now.\"|Jetzt."));
}

TEST_F(CorpusFormats, LeaveAMissingSideEmpty) {
  EXPECT_THAT(read("a.tsv", "a\tb\nc\n\td\n"), ElementsAre("a|b", "c|", "|d"));
  EXPECT_THAT(read("a.jsonl", "{\"en\": \"a\", \"de\": null}\n{\"de\": 7}"),
              ElementsAre("a|", "|7"));
}

TEST_F(CorpusFormats, TakeTheSidesThatAreAskedFor) {
  EXPECT_THAT(read("a.tsv", "a\tb\tc\n", {.columns = {"3", "1"}}), ElementsAre("c|a"));
  EXPECT_THAT(read("a.csv", "x,y,z\na,b,c\n", {.columns = {"Y", "z"}}), ElementsAre("b|c"));
  const std::string named = "English\tGerman\na\tb\n";
  EXPECT_THAT(read("a.tsv", named, {.columns = {"de", "en"}}), ElementsAre("b|a"));
  EXPECT_ERROR(read("a.tsv", named, {.columns = {"Germn", "Englsh"}}), "does not name the sides");
  const std::string unit = variant("de-DE", "Straße") + variant("en-US", "street");
  EXPECT_THAT(read("a.tmx", memory("<tu>" + unit + "</tu>"), {}), ElementsAre("street|Straße"));
  const std::string three = memory("<tu>" + unit + variant("de-CH", "Strasse") + "</tu>");
  EXPECT_THAT(read("a.tmx", three, {.columns = {"en-us", "de_CH"}}), ElementsAre("street|Strasse"));
  EXPECT_ERROR(read("a.tmx", three), "a.tmx, line 2: both 'de-DE' and 'de-CH' could be 'de'");
  EXPECT_THAT(read("a.txt", "a, b\n\nc, d\n", {.targetsSuffice = true}),
              ElementsAre("|a, b", "|c, d"));
}

TEST_F(CorpusFormats, LoseNeitherRowsNorTheGapsBetweenWords) {
  EXPECT_ERROR(read("a.tsv", "he\ter\nshe\tsie\nit\tes\n", {}), "line 3: this row looks like a");
  const std::string unit = variant("en", "one<ph>br</ph>two") + variant("de", "<ph>b</ph>eins");
  EXPECT_THAT(read("a.tmx", memory("<tu>" + unit + "</tu>")), ElementsAre("one two|eins"));
}

TEST_F(CorpusFormats, KeepTheGapOfAPlaceholderInAnyScript) {
  for (const auto &[segment, text] : std::map<std::string, std::string>{
           {"Hallo<ph/>über", "Hallo über"},
           {"Gruß<ph/>an", "Gruß an"},
           {"да<ph/>нет", "да нет"},
           {"Seite 1<ph/>Titel<ph/>(neu)<ph/>2", "Seite 1 Titel (neu) 2"},
           {"你好<ph/>世界", "你好世界"},
           {"(<ph/>Ende<ph/>).", "(Ende)."}})
    EXPECT_THAT(
        read("a.tmx", memory("<tu>" + variant("en", "a") + variant("de", segment) + "</tu>")),
        ElementsAre("a|" + text));
}

TEST_F(CorpusFormats, ReadAnEntityOrRefuseIt) {
  const std::string body =
      memory("<tu>" + variant("en", "green") + variant("de", "gr&uuml;n") + "</tu>");
  EXPECT_THAT(read("a.tmx", "<!DOCTYPE tmx [<!ENTITY uuml '&#252;'>]>" + body),
              ElementsAre("green|grün"));
  EXPECT_ERROR(read("a.tmx", "<!DOCTYPE tmx SYSTEM 'tmx14.dtd'>" + body),
               "line 2: the entity &uuml; is not declared");
  EXPECT_ERROR(read("a.tmx", "<!DOCTYPE tmx [<!ENTITY uuml SYSTEM 'u.txt'>]>" + body),
               "line 2: an entity stands for another file");
}

TEST_F(CorpusFormats, ReadATmxInWindows1252) {
  const auto declaring = [](const std::string &encoding, const std::string &text) {
    return "<?xml version='1.0' encoding='" + encoding + "'?>" +
           memory("<tu>" + variant("en", "a") + variant("de", text) + "</tu>");
  };
  EXPECT_THAT(read("a.tmx", declaring("Windows-1252", "\x84\xd6l\x93 \x96 5 \x80 \x9f")),
              ElementsAre("a|„Öl“ – 5 € Ÿ"));
  EXPECT_ERROR(read("a.tmx", declaring("windows-1252", "\x81")), "line 2: invalid XML");
  EXPECT_ERROR(read("a.tmx", declaring("KOI8-R", "b")), "is in the encoding KOI8-R");
}

TEST_F(CorpusFormats, GiveAPairForEachTranslationInAUnit) {
  const std::string file = memory("<tu>" + variant("de", "Hallo") + variant("en", "Hello") +
                                  variant("DE", "Servus") + "</tu>");
  EXPECT_THAT(read("a.tmx", file, {}), ElementsAre("Hello|Hallo", "Hello|Servus"));
  EXPECT_THAT(read("a.tmx", file, {.pair = "de-en"}), ElementsAre("Hallo|Hello", "Servus|Hello"));
}

TEST_F(CorpusFormats, NameTheRowAndTheCause) {
  EXPECT_ERROR(read("a.csv", "a,b\nc,d\nWell, yes,Ja\n"), "line 3: this row has 3 columns, not 2");
  EXPECT_ERROR(read("a.csv", "en,de,note\nWell, yes,Ja,\n"), "line 2: this row has 4 columns");
  EXPECT_ERROR(read("a.csv", "a,b\n\"c,d\ne,f\n"), "line 2: in this row a quote is never closed");
  EXPECT_ERROR(read("a.csv", "a,b\n\"c\" d,e\n"), "line 2: in this row text follows the quote");
  EXPECT_ERROR(read("a.tsv", "a\tb\tc\n"), "line 1: this row has 3 columns, and no header");
  EXPECT_ERROR(read("a.tsv", "a\tb\n", {.columns = {"1", "3"}}), "too few for --columns");
  EXPECT_ERROR(read("a.tsv", "\nen\tfr\na\tb\n"), "line 2: this row does not name the sides");
  for (const char *name : {"a.en", "a.tsv", "a.csv"})
    EXPECT_ERROR(read(name, "Yes.\nNo.\nWell, no.\n"), "line 1: this row has one column");
  EXPECT_ERROR(read("a.json", "[\n{}\n]"), "line 1: this row is not a whole JSON object");
  EXPECT_ERROR(read("a.jsonl", R"({"en": "a", "de": "b"})", {}), "with --pair or --columns");
  EXPECT_ERROR(read("a.tmx", memory("<tu>" + variant("fr", "a") + "</tu>")),
               "it has 'fr', but the pair is en-de");
  EXPECT_ERROR(read("a.tmx", memory("<tu>" + variant("en", "a & b"))), "line 2: invalid XML");
  EXPECT_ERROR(read("a.tmx", "<tmx><body><tu>"), "the XML breaks off");
  EXPECT_ERROR(read("a.xml", "<?xml version='1.0'?><html/>"), "not TMX: it begins with <html>");
  for (const char *name : {"a.tsv", "a.tmx", "a.jsonl"})
    EXPECT_ERROR(read(name, ""), "is empty");
}

TEST_F(CorpusFormats, LeaveOutACataloguesDrafts) {
  EXPECT_THAT(read("de.PO",
                   "msgid \"Go\"\nmsgstr \"Geh\"\n\n#, fuzzy\nmsgid \"Oil\"\nmsgstr \"Ei\"\n\n"
                   "msgid \"New\"\nmsgstr \"\"\n"),
              ElementsAre("Go|Geh"));
  const std::string xliff =
      "<xliff version='1.2'><file source-language='en' target-language='de'><body>"
      "<trans-unit id='1'><source>Go <g id='1'>on</g></source><target>Geh <g "
      "id='1'>los</g></target></trans-unit>"
      "<trans-unit id='2'><source>Oil</source><target "
      "state='needs-review-translation'>Ei</target></trans-unit>"
      "</body></file></xliff>";
  EXPECT_THAT(read("de.xml", xliff), ElementsAre("Go on|Geh los"));
  EXPECT_THAT(
      [&] { read("de.xlf", xliff, {.pair = "en-fr"}); },
      testing::ThrowsMessage<Error>(testing::HasSubstr("translates into 'de', and not 'fr'")));
}

TEST_F(CorpusFormats, KnowALanguageByItsOtherCodes) {
  const std::string catalogue =
      "msgid \"\"\nmsgstr \"Language: nb_NO\\n\"\n\nmsgid \"Oil\"\nmsgstr \"Olje\"\n";
  const std::string units =
      memory("<tu>" + variant("en-US", "Oil") + variant("nb-NO", "Olje") + "</tu>");
  for (const char *pair : {"en-no", "eng_Latn-nob_Latn"}) {
    EXPECT_THAT(read("nb.po", catalogue, {.pair = pair}), ElementsAre("Oil|Olje"));
    EXPECT_THAT(read("nb.tmx", units, {.pair = pair}), ElementsAre("Oil|Olje"));
  }
  EXPECT_THROW(read("nb.po", catalogue, {.pair = "en-nn"}), Error);
  EXPECT_THAT(read("nb.tsv", "No\ten\tnb-NO\n1\tOil\tOlje\n", {.pair = "en-nb"}),
              ElementsAre("Oil|Olje"));
}

TEST_F(CorpusFormats, KeepEveryRowOfAGlossary) {
  const Sides glossary{.pair = "en-de", .isGlossary = true};
  for (const char *table : {"Acme,\nspace,Raum\n", "Acme\nspace\tRaum\n",
                            "Our terms\nTerm;Translation\nAcme;\nspace;Raum\n",
                            "en,de,fr\nAcme,,\ncar,,auto\nspace,Raum,\n",
                            "Note,German,English\nname,,Acme\nnoun,Raum,space\n"})
    EXPECT_THAT(read("terms.csv", table, glossary), ElementsAre("Acme|", "space|Raum")) << table;
  EXPECT_THAT(read("names.csv", "Acme,\nBlue Bay,\n", glossary), ElementsAre("Acme|", "Blue Bay|"));
  std::string names;
  for (int i = 0; i < 500; ++i)
    names += fmt::format("Name{},\n", i);
  const std::vector<std::string> terms = read("terms.csv", names + "space,Raum\n", glossary);
  EXPECT_EQ(terms.size(), 501);
  EXPECT_EQ(terms.back(), "space|Raum");
}

} // namespace
} // namespace heddle::test
