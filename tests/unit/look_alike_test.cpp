#include "engine/base/look_alike.h"

#include <gtest/gtest.h>

#include <array>
#include <vector>

namespace distributary {
namespace {

using NamePairs = std::vector<std::array<std::string, 2>>;

TEST(LookAlike, SpellingsOfOneName) {
  for (const auto& [left, right] : NamePairs{{"userId", "user_id"},
                                             {"UserID", "user-id"},
                                             {"User Id ", "user.id"},
                                             {"address_1", "address1"},
                                             {"ΚΩΔΙΚΟΣ", "κωδικος"},
                                             {"STRASSE", "straße"},
                                             {"prénom", "Pre\u0301nom"},
                                             {"", " "}}) {
    EXPECT_TRUE(is_same_name(left, right)) << left;
    EXPECT_FALSE(is_one_slip_away(left, right)) << left;
  }
}

TEST(LookAlike, Slips) {
  for (const auto& [left, right] : NamePairs{{"emial", "email"},
                                             {"emal", "Email"},
                                             {"emaill", "email"},
                                             {"enail", "e_mail"},
                                             {"_email", "email"},
                                             {"iabn", "iban"},
                                             {"adress1", "address1"},
                                             {"téléphone", "telephone"},
                                             {"creditCrad", "credit_card"}}) {
    EXPECT_FALSE(is_same_name(left, right)) << left;
    EXPECT_TRUE(is_one_slip_away(left, right) && is_one_slip_away(right, left)) << left;
  }
}

TEST(LookAlike, OtherNames) {
  for (const auto& [left, right] : NamePairs{{"ip", "id"},
                                             {"_id", "id"},
                                             {"date", "data"},
                                             {"age", "page"},
                                             {"phone1", "phone2"},
                                             {"phone", "phone2"},
                                             {"line12", "line21"},
                                             {"version1_1", "version11"},
                                             {"+1", "-1"},
                                             {"-1", "1"},
                                             {"emials", "email"},
                                             {"", "a"}}) {
    EXPECT_FALSE(is_same_name(left, right)) << left;
    EXPECT_FALSE(is_one_slip_away(left, right)) << left;
  }
  EXPECT_FALSE(is_same_name("price_€", "price_£"));
}

}  // namespace
}  // namespace distributary
