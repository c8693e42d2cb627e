#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>
#include <ctime>
#include <random>
#include <string>

#include "distributary/error.h"
#include "engine/time/iso8601.h"
#include "stages/add_time/time_column.h"
#include "stages/add_time/time_format.h"
#include "tests/unit/files.h"

namespace distributary {
namespace {

std::string rfc3339(const std::optional<Instant>& instant) {
  std::array<char, Instant::max_rfc3339_size> text{};
  const char* end = instant ? instant->write_rfc3339(text.data()) : nullptr;
  return end == nullptr ? "refused" : std::string(text.cbegin(), end);
}

std::optional<Instant> parse(const std::string& format, const std::string& text, const std::string& zone = "UTC") {
  const std::optional<Zone> named = Zone::named(zone);
  return named ? TimeFormat(format).parse(text, {*named, {}}) : std::nullopt;
}

TEST(TimeFormat, MatchesRubyOnTheRecordedCases) {
  const std::vector<Json> cases = testing::vectors("strptime.jsonl");
  ASSERT_EQ(cases.size(), 64U);
  for (const Json& test : cases) {
    const std::optional<Instant> instant = parse(test["format"].text(), test["text"].text(), test["timezone"].text());
    const std::string nanos = instant ? std::to_string(instant->seconds * nanos_per_second + instant->nanos) : "null";
    EXPECT_EQ(nanos, test["epoch_nanos"].text()) << test.dump();
  }
}

TEST(TimeFormat, FollowsTheContractWhereRubyAndEmbulkDoNot) {
  const std::vector<std::array<std::string, 3>> cases{
      {"%F %T", "2021-01-01 10:00:00.5", "refused"},
      {"%F %T", "2021-01-01 10:00:00 \t", "2021-01-01T10:00:00Z"},
      {"%F", "2021-02-30", "refused"},
      {"%F %R", "2021-01-01 24:30", "refused"},
      {"%F %T", "2016-12-31 23:59:60", "2017-01-01T00:00:00Z"},
      {"%F %T", "2016-12-31 23:59:61", "refused"},
      {"%s.%N", "-0.5", "1969-12-31T23:59:59.500Z"},
      {"%s", "+5", "refused"},
      {"%s", "99999999999999999999", "refused"},
      {"%s %z", "60 +0900", "1970-01-01T00:01:00Z"},
      {"%-d/%_m/%Y %T.%3N", "3/4/2021 01:02:03.25", "2021-04-03T01:02:03.250Z"},
      {"ruby:%^b %Od %Ey", "MAR 9 24", "2024-03-09T00:00:00Z"},
      {"%C%y-%m-%d", "1805-01-02", "1805-01-02T00:00:00Z"},
      {"%Y-%m-%d", "21-1-2", "0021-01-02T00:00:00Z"},
      {"%b %d %Y", "Sept 1 2020", "refused"},
      {"%v %r", " 3-Feb-2001 12:05:06 a.m.", "2001-02-03T00:05:06Z"},
      {"%+", "Sat Feb  3 04:05:06 EDT 2001", "2001-02-03T08:05:06Z"},
      {"%F %U %w%n100%%", "2021-05-06 18 4 100%", "2021-05-06T00:00:00Z"},
      {"%H:%M", "07:08", "1970-01-01T07:08:00Z"},
      {"%FT%TZ", "2021-01-01T00:00:00z", "refused"},
  };
  for (const auto& [format, text, expected] : cases)
    EXPECT_EQ(rfc3339(parse(format, text)), expected) << format << " on " << text;
}

TEST(TimeFormat, RefusesFormatsThatCouldNeverMatch) {
  for (const char* format : {"%f", "%Y-%q", "%4Y", "%F %", "%G-W%V-%u", "%Y %U", "java:yyyy", "yyyy-MM-dd", ""}) {
    EXPECT_THROW(TimeFormat{format}, Error) << format;
  }
}

TEST(Zone, ReadsEverySpellingOfAnOffset) {
  const std::vector<std::pair<std::string, int>> minutes_east{{"+9", 540},
                                                              {"+09", 540},
                                                              {"+900", 540},
                                                              {"+0900", 540},
                                                              {"+9:00", 540},
                                                              {"+5.5", 330},
                                                              {"-18:00", -1080},
                                                              {"UTC-03:30", -210},
                                                              {"z", 0},
                                                              {"PDT", -420},
                                                              {"cet", 60},
                                                              {"NST", -210},
                                                              {"Y", -720},
                                                              {"CET DST", 120},
                                                              {"Eastern Standard Time", -300},
                                                              {"W. Europe Daylight Time", 120}};
  for (const auto& [zone, minutes] : minutes_east)
    EXPECT_EQ(parse("%z", zone), (Instant{int64_t{minutes} * -60, 0})) << zone;
  for (const char* zone : {"+090030", "+09:00:30"}) EXPECT_EQ(parse("%z", zone), (Instant{-32'430, 0})) << zone;
  for (const char* zone : {"+09:60", "+18:01", "J", "AEST", "Asia/Tokyo", "+", ""})
    EXPECT_EQ(parse("%z", zone), std::nullopt) << zone;
}

TEST(Zone, TakesTheEarlierOfARepeatedHour) {
  EXPECT_EQ(rfc3339(parse("%F %R", "2021-11-07 01:30", "America/New_York")), "2021-11-07T05:30:00Z");
  EXPECT_EQ(rfc3339(parse("%F %R", "2021-11-07 01:30", "GMT+9")), "2021-11-06T16:30:00Z");
}

TEST(Zone, IsNeverTheMachinesOwnOrAFile) {
  for (const char* name : {"localtime", "/etc/localtime", "Europe/../UTC", "Europe", "Mars/Olympus"})
    EXPECT_FALSE(Zone::named(name)) << name;
}

TEST(Iso8601, ReadsItsForms) {
  const std::vector<std::array<std::string, 2>> cases{
      {"2018-05-15T11:30Z", "2018-05-15T11:30:00Z"},
      {"2018-05-15 11:30:01,25+0100", "2018-05-15T10:30:01.250Z"},
      {"2018-05-15t11:30:01.1234567899z", "2018-05-15T11:30:01.123456789Z"},
      {"2018-05-15 11:30:01 JST", "2018-05-15T02:30:01Z"},
      {"2018-05-15T11:30:01.", "refused"},
      {"2018-02-29T11:30:01Z", "refused"},
      {"2018-05-15T11:30:01+00:00+00:00", "refused"},
      {"2018/05/15 11:30:01", "refused"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(rfc3339(parse_iso8601(text, Zone())), expected) << text;
}

TEST(Instant, AgreesWithTheCLibrarysCalendar) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 20'000; ++round) {
    const time_t seconds = std::uniform_int_distribution<time_t>(-62'167'219'200, 253'402'300'799)(random);
    tm parts{};
    gmtime_r(&seconds, &parts);
    const std::string text = fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", parts.tm_year + 1900, parts.tm_mon + 1,
                                         parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
    ASSERT_EQ(rfc3339(Instant{seconds, 0}), text);
    ASSERT_EQ(parse_iso8601(text, Zone()), (Instant{seconds, 0})) << text;
  }
}

TEST(Instant, RoundsDownAndNeverWraps) {
  EXPECT_EQ(rfc3339(Instant::from_epoch(-1, TimeUnit::milli)), "1969-12-31T23:59:59.999Z");
  EXPECT_EQ((Instant{-2, 500'000'000}.to_epoch(TimeUnit::sec)), -2);
  EXPECT_EQ((Instant{9'223'372'036, 854'775'807}.to_epoch(TimeUnit::nano)), INT64_MAX);
  EXPECT_EQ((Instant{9'223'372'036, 854'775'808}.to_epoch(TimeUnit::nano)), std::nullopt);
  EXPECT_EQ(Instant::from_epoch(INT64_MAX, TimeUnit::sec), std::nullopt);
}

TEST(TimeColumn, WritesIntegersOfEveryLength) {
  const Setting no_settings;
  OptionsReader reader;
  TimeColumn column(reader.open(no_settings));
  column.is_long = true;
  Arena text;
  std::mt19937_64 random(1);
  for (int round = 0; round < 100'000; ++round) {
    const int64_t count = static_cast<int64_t>(random()) >> (round % 64);
    ASSERT_EQ(column.format({count, 0}, text), std::to_string(count));
    text.clear();
  }
}

}  // namespace
}  // namespace distributary
