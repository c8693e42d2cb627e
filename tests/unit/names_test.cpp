#include "engine/base/names.h"

#include <gtest/gtest.h>

#include <array>

#include "stages/flatten/flat_names.h"
#include "tests/unit/files.h"

namespace distributary {
namespace {

using Pairs = std::vector<std::array<std::string, 2>>;

TEST(FlatNames, JitsuMatchesTheRecordedCases) {
  const std::vector<Json> cases = testing::vectors("snake-case.jsonl");
  ASSERT_EQ(cases.size(), 34U);
  for (const Json& test : cases) EXPECT_EQ(jitsu_case(test["name"].text()), test["column"].text());
}

TEST(FlatNames, SnakeKeepsCapitalsTogether) {
  const Pairs cases{{"userID", "user_id"},
                    {"ORDER_TOTAL", "order_total"},
                    {"HTTPStatus", "http_status"},
                    {"address2Line", "address2_line"},
                    {"Content_Type", "content_type"},
                    {"Order  Count", "order_count"},
                    {"x-request-id", "x_request_id"},
                    {"$currentUrl", "$current_url"},
                    {"_sdc_deleted_at", "_sdc_deleted_at"},
                    {"ИмяКлиента", "имя_клиента"},
                    {"cafe\u0301Name", "café_name"},
                    {"?!", "?!"}};
  for (const auto& [name, snake] : cases) {
    EXPECT_EQ(snake_case(name), snake);
    EXPECT_EQ(snake_case(snake), snake);
  }
}

TEST(FlatNames, AbbreviatesFromTheLeftUntilTheNameFits) {
  const Pairs cases{{"billing_address_info", "bai"}, {"ipv4_config_2", "i4c2"}, {"notes", "not"}};
  for (const auto& [name, brief] : cases) EXPECT_EQ((FlatNames{"__", NameStyle::keep, 1}.of({name})), brief);
  const Path path{"billing_address", "postal_code"};
  EXPECT_EQ((FlatNames{"__", NameStyle::keep, 29}.of(path)), "billing_address__postal_code");
  EXPECT_EQ((FlatNames{"__", NameStyle::keep, 28}.of(path)), "ba__postal_code");
}

TEST(Names, GlobsMatchAsInMeltano) {
  const Pairs matching{{"*", ""},       {"a*", "a.b/c"},  {"*_?", "x_y_é"}, {"[a-c]x", "bx"},
                       {"[!a-c]", "d"}, {"a[1]", "a[1]"}, {"[]]", "]"},     {"a[*", "a[b"}};
  for (const auto& [pattern, name] : matching) EXPECT_TRUE(matches_glob(pattern, name)) << pattern;
  const Pairs others{{"a", "A"}, {"a?", "a"}, {"*b", "abc"}, {"[!a-c]", "b"}, {"\\*", "*"}};
  for (const auto& [pattern, name] : others) EXPECT_FALSE(matches_glob(pattern, name)) << pattern;
}

TEST(Names, LongTableNamesStayApart) {
  EXPECT_EQ(table_name("Shop-Orders"), "shop_orders");
  const std::string stem = std::string(53, 'a') + "éééééééé";
  EXPECT_EQ(table_name(stem + "1").substr(0, 54), std::string(53, 'a') + '_');
  EXPECT_EQ(table_name(stem + "1").size(), 62U);
  EXPECT_NE(table_name(stem + "1"), table_name(stem + "2"));
}

}  // namespace
}  // namespace distributary
