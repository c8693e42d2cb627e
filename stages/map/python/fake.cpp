// `fake`: made-up values for masking, under the names of Faker's providers. Each provider is a pattern.
#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "engine/base/hash.h"
#include "engine/base/unicode.h"
#include "stages/map/python/builtins.h"
#include "stages/map/python/calendar.h"
#include "stages/map/python/collections.h"
#include "stages/map/python/comparison.h"
#include "stages/map/python/spelling.h"
#include "stages/map/python/text.h"

namespace distributary::python {
namespace {

// A part is one of its choices, which `|` separates. In a choice, `<part>` is another part and `<_part>` that part in
// lower case; `#` is a digit, `%` one that is not zero, `?` a letter and `~` a hex digit.
// Domains, telephone exchanges, addresses on the internet and social security numbers are from reserved ranges.
// Users keep masked values, so changing a list here changes their data.
constexpr std::array<std::array<std::string_view, 2>, 27> parts{{
    {"female",
     "Ada|Aisha|Alice|Amara|Ana|Beatriz|Carla|Chloe|Dana|Elena|Emma|Farah|Freya|Grace|Hana|Ingrid|Iris|Jade|Julia|"
     "Kiran|Laura|Leila|"
     "Lucia|Maya|Mei|Nadia|Nora|Olivia|Priya|Rosa|Sara|Sofia|Tara|Vera|Yara|Zoe"},
    {"male",
     "Aaron|Adam|Ali|Andre|Arjun|Bruno|Carlos|Daniel|Diego|Elias|Emil|Felix|Hugo|Ibrahim|Ivan|Jonas|Kenji|Kofi|Leo|"
     "Liam|Luca|Marco|"
     "Mateo|Nikhil|Noah|Omar|Oscar|Pavel|Rafael|Samuel|Tariq|Theo|Tomas|Victor|Wei|Yusuf"},
    {"first", "<female>|<male>"},
    {"last",
     "Abbott|Adeyemi|Alvarez|Andersen|Baker|Bauer|Bennett|Brooks|Carter|Castillo|Chen|Cohen|Costa|Dalton|Diaz|Dubois|"
     "Ellis|Fischer|"
     "Foster|Garcia|Gupta|Haddad|Hansen|Hayes|Holm|Ito|Jensen|Kaplan|Keller|Khan|Kim|Kowalski|Larsen|Lopez|Marino|"
     "Mendez|Meyer|"
     "Moreau|Murphy|Nguyen|Novak|Okafor|Olsen|Park|Patel|Pereira|Quinn|Ramos|Reed|Rossi|Santos|Sato|Silva|Singh|Stone|"
     "Tanaka|"
     "Torres|Vargas|Walsh|Weber|Wright|Yilmaz|Young|Zhang"},
    {"name", "<first> <last>"},
    {"user", "<_first>.<_last>%#####|<_first><_last>%#####|<_last>_<_first>%#####"},
    {"domain", "example.com|example.net|example.org"},
    {"email", "<user>@<domain>"},
    {"phone", "(%##) 555-01##|%##-555-01##|+1-%##-555-01##|%##-555-01## x%###"},
    {"number", "%#|%##|%###|%####"},
    {"noun",
     "amber|anchor|birch|bridge|canyon|cedar|clover|copper|delta|ember|falcon|fern|garden|harbor|hazel|island|juniper|"
     "lantern|maple|"
     "meadow|orchard|pebble|quarry|raven|river|summit|thistle|valley|willow|winter"},
    {"way", "Avenue|Court|Drive|Lane|Place|Road|Street|Way"},
    {"street", "<last> <way>|<first> <way>"},
    {"street_address", "<number> <street>|<number> <street> Apt. %##"},
    {"city", "<last>ton|<last>ville|<first>burg|Port <first>|New <last>|Lake <first>|East <last>"},
    {"state",
     "Alaska|Arizona|California|Colorado|Florida|Georgia|Illinois|Iowa|Maine|Michigan|Nevada|New "
     "York|Ohio|Oregon|Texas|Utah"},
    {"state_abbr", "AK|AZ|CA|CO|FL|GA|IL|IA|ME|MI|NV|NY|OH|OR|TX|UT"},
    {"country",
     "Australia|Brazil|Canada|Chile|Egypt|France|Germany|Ghana|India|Italy|Japan|Kenya|Mexico|Norway|Spain|Vietnam"},
    {"country_code", "AU|BR|CA|CL|EG|FR|DE|GH|IN|IT|JP|KE|MX|NO|ES|VN"},
    {"company", "<last> <legal>|<last>-<last>|<last>, <last> and <last>"},
    {"legal", "Group|Inc|LLC|Ltd|PLC|Partners"},
    {"job",
     "Accountant|Architect|Baker|Chemist|Designer|Economist|Editor|Engineer|Farmer|Librarian|Nurse|Pilot|Surveyor|"
     "Teacher"},
    {"variant", "8|9|a|b"},
    {"network", "192.0.2|198.51.100|203.0.113"},
    {"host", "%|%#|1##"},
    {"words", "<noun> <noun> <noun>|<noun> <noun> <noun> <noun>|<noun> <noun> <noun> <noun> <noun>"},
    {"sentence", "<first> <words>."},
}};

using Choices = std::map<std::string_view, std::vector<std::string_view>>;

Choices split_parts() {
  Choices choices;
  for (auto [name, rest] : parts) {
    for (size_t bar = 0; bar != std::string_view::npos; rest.remove_prefix(bar + 1)) {
      bar = rest.find('|');
      choices[name].push_back(rest.substr(0, bar));
    }
  }
  return choices;
}

void expand(Random& random, std::string_view pattern, std::string_view signs, std::string& out) {
  static const Choices choices = split_parts();
  for (size_t at = 0; at < pattern.size(); ++at) {
    const char sign = pattern[at];
    if (!is_in(signs, sign)) {
      out += sign;
    } else if (sign != '<') {
      const std::string_view from = sign == '#'   ? "0123456789"
                                    : sign == '%' ? "123456789"
                                    : sign == '~' ? "0123456789abcdef"
                                                  : "abcdefghijklmnopqrstuvwxyz";
      out += from[random.below(from.size())];
    } else {
      const std::string_view name = pattern.substr(0, pattern.find('>', at)).substr(at + 1);
      const std::vector<std::string_view>& options = choices.at(name.substr(name[0] == '_' ? 1 : 0));
      const auto start = static_cast<ptrdiff_t>(out.size());
      expand(random, options[random.below(options.size())], signs, out);
      if (name[0] == '_') std::transform(out.begin() + start, out.end(), out.begin() + start, to_ascii_lower);
      at += name.size() + 1;
    }
  }
}

Value from_pattern(Runtime& runtime, std::string_view pattern, std::string_view signs = "<#%?~") {
  std::string text;
  expand(runtime.fake_random(), pattern, signs, text);
  return runtime.heap->text(text);
}

template <size_t size>
struct Pattern {
  constexpr Pattern(const char (&literal)[size]) { std::copy_n(literal, size, text.begin()); }
  std::array<char, size> text{};
};

template <Pattern pattern>
Builtin provider(std::string_view name) {
  return {name, "", Type::text, [](Runtime& runtime, Args) { return from_pattern(runtime, pattern.text.data()); },
          Effect::random};
}

template <Pattern signs>
Value fill_in(Runtime& runtime, Args args) {
  return from_pattern(runtime, as_text(args[0]), signs.text.data());
}

Value email(Runtime& runtime, Args args) {
  if (!args[1].is_given()) return from_pattern(runtime, "<email>");
  return runtime.heap->text(std::string(from_pattern(runtime, "<user>@").text()).append(as_text(args[1])));
}

// It passes the Luhn check, as systems that store card numbers often require.
Value credit_card_number(Runtime& runtime, Args /*args*/) {
  std::string digits(from_pattern(runtime, "4000###########").text());
  int sum = 0;
  for (size_t at = 0; at < digits.size(); ++at) {
    const int weighted = (digits[at] - '0') * (at % 2 == 0 ? 2 : 1);
    sum += weighted / 10 + weighted % 10;
  }
  return runtime.heap->text(digits += static_cast<char>('0' + (10 - sum % 10) % 10));
}

Value random_int(Runtime& runtime, Args args) {
  const int64_t low = as_int_or(args[0], 0);
  const int64_t high = as_int_or(args[1], 9999);
  if (high < low) raise("max is less than min");
  const uint64_t offset = runtime.fake_random().below(static_cast<uint64_t>(high) - static_cast<uint64_t>(low) + 1);
  return integer(static_cast<int64_t>(static_cast<uint64_t>(low) + offset));
}

Value random_element(Runtime& runtime, Args args) {
  const std::span<const Value> items = items_of(*runtime.heap, args[0]);
  if (items.empty()) raise("there is nothing to choose from");
  return items[runtime.fake_random().below(items.size())];
}

Value text(Runtime& runtime, Args args) {
  const auto longest = static_cast<size_t>(std::max<int64_t>(as_int_or(args[0], 200), 1));
  const std::string_view sentences = from_pattern(runtime, "<sentence> <sentence> <sentence>").text();
  return sentences.size() <= longest
             ? borrowed(sentences)
             : runtime.heap->text(std::string(strip_spaces(sentences.substr(0, longest - 1))) + '.');
}

Value password(Runtime& runtime, Args args) {
  constexpr std::string_view letters = "abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789!#$%&*+";
  std::string text = padded("", " ", as_int_or(args[0], 10), 0);
  for (char& letter : text) letter = letters[runtime.fake_random().below(letters.size())];
  return runtime.heap->text(text);
}

Value random_number(Runtime& runtime, Args args) {
  const int64_t digits = as_int_or(args[0], 9);
  if (digits < 1 || digits > 18) raise("digits must be from 1 to 18");
  return integer(
      std::stoll(std::string(from_pattern(runtime, padded(is_true(args[1]) ? "%" : "#", "#", 0, digits - 1)).text())));
}

// Ages count from a fixed year, so that a seed gives the same dates next year.
Value date_of_birth(Runtime& runtime, Args args) {
  const int64_t youngest = std::clamp<int64_t>(as_int_or(args[0], 0), 0, 1000);
  const int64_t oldest = std::clamp<int64_t>(as_int_or(args[1], 115), youngest, 1000);
  const int64_t first = make_moment(Type::date, {2025 - oldest}).integer;
  const auto days = static_cast<uint64_t>(make_moment(Type::date, {2026 - youngest}).integer - first);
  return {Type::date, first + static_cast<int64_t>(runtime.fake_random().below(days))};
}

Value date(Runtime& runtime, Args args) {
  constexpr uint64_t days_to_2025 = 20'089;
  const Value day{Type::date, static_cast<int64_t>(runtime.fake_random().below(days_to_2025))};
  return runtime.heap->text(strftime(day, args[0].is_given() ? as_text(args[0]) : "%Y-%m-%d"));
}

Value seed_instance(Runtime& runtime, Args args) {
  runtime.fake_seeded_by_hand.reset();
  if (args[0].is_given()) runtime.fake_seeded_by_hand.emplace(hash_of(str(args[0])));
  return none;
}

}  // namespace

void add_fake(Builtins& builtins) {
  builtins.add({
      {"fake.seed_instance", "seed?", Type::none, seed_instance, Effect::random},
      provider<"<name>">("fake.name"),
      provider<"<female> <last>">("fake.name_female"),
      provider<"<male> <last>">("fake.name_male"),
      provider<"<first>">("fake.first_name"),
      provider<"<female>">("fake.first_name_female"),
      provider<"<male>">("fake.first_name_male"),
      provider<"<last>">("fake.last_name"),
      provider<"<user>">("fake.user_name"),
      {"fake.email", "safe? domain?", Type::text, email, Effect::random},
      provider<"<email>">("fake.safe_email"),
      provider<"<email>">("fake.free_email"),
      provider<"<email>">("fake.ascii_email"),
      provider<"<email>">("fake.ascii_safe_email"),
      provider<"<user>@<_last>.example">("fake.company_email"),
      provider<"<phone>">("fake.phone_number"),
      provider<"%##-555-01##">("fake.basic_phone_number"),
      provider<"%############">("fake.msisdn"),
      provider<"<street_address>\n<city>, <state_abbr> #####">("fake.address"),
      provider<"<street_address>">("fake.street_address"),
      provider<"<street>">("fake.street_name"),
      provider<"<number>">("fake.building_number"),
      provider<"Apt. %##">("fake.secondary_address"),
      provider<"<city>">("fake.city"),
      provider<"<state>">("fake.state"),
      provider<"<state_abbr>">("fake.state_abbr"),
      provider<"#####">("fake.postcode"),
      provider<"#####">("fake.postalcode"),
      provider<"#####">("fake.zipcode"),
      provider<"<country>">("fake.country"),
      provider<"<country_code>">("fake.country_code"),
      provider<"<company>">("fake.company"),
      provider<"<job>">("fake.job"),
      provider<"~~~~~~~~-~~~~-4~~~-<variant>~~~-~~~~~~~~~~~~">("fake.uuid4"),
      provider<"9##-##-####">("fake.ssn"),
      {"fake.credit_card_number", "", Type::text, credit_card_number, Effect::random},
      provider<"<network>.<host>">("fake.ipv4"),
      provider<"<_last>.example">("fake.domain_name"),
      provider<"https://<_last>.example/">("fake.url"),
      provider<"<noun>">("fake.word"),
      provider<"<sentence>">("fake.sentence"),
      {"fake.text", "max_nb_chars?", Type::text, text, Effect::random},
      {"fake.password", "length?", Type::text, password, Effect::random},
      {"fake.random_number", "digits? fix_len?", Type::integer, random_number, Effect::random},
      {"fake.date_of_birth", "minimum_age? maximum_age?", Type::date, date_of_birth, Effect::random},
      {"fake.date", "pattern?", Type::text, date, Effect::random},
      {"fake.numerify", "text", Type::text, fill_in<"#%">, Effect::random},
      {"fake.lexify", "text", Type::text, fill_in<"?">, Effect::random},
      {"fake.bothify", "text", Type::text, fill_in<"#%?">, Effect::random},
      {"fake.random_int", "min? max?", Type::integer, random_int, Effect::random},
      {"fake.random_element", "elements", Type::absent, random_element, Effect::random},
  });
}

}  // namespace distributary::python
