#include "graphs/export/lakefs_repository.h"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "distributary/error.h"
#include "engine/base/environment.h"
#include "engine/io/file.h"
#include "engine/storage/retry.h"
#include "graphs/export/plain_yaml.h"

namespace distributary {
namespace {

std::string lakectl_setting(const char* variable, const char* section, const char* key) {
  std::string value = from_environment({variable});
  std::string path = from_environment({"LAKECTL_CONFIG_FILE"});
  if (path.empty()) path = from_environment({"HOME"}) + "/.lakectl.yaml";
  if (value.empty() && access(path.c_str(), F_OK) == 0)
    value = read_plain_yaml(read_settings_text(path, size_t{1} << 20), path)[fmt::format("{}.{}", section, key)];
  if (!value.empty()) return value;
  throw Error::configuration({fmt::format("the {} of lakeFS is not set", key),
                              fmt::format("set {}, or {}.{} in {}", variable, section, key, path)});
}

Error failure(const std::string& action, const HttpResponse& response) {
  const Json message = Json::parse(response.body).value_or(Json())["message"];
  const char* remedy = "check the network and LAKECTL_SERVER_ENDPOINT_URL, and run again";
  if (response.status == 401 || response.status == 403)
    remedy = "check the lakeFS keys, and that they may read the repository";
  if (response.status == 404) remedy = "check the names of the repository and the ref";
  if (response.status == 410) remedy = "garbage collection has removed it; export a newer commit";
  return Error::data(
      {fmt::format("cannot {}: {}", action, response.describe(message.is(Kind::string) ? message.text() : "")),
       remedy});
}

// `member` is one that every good reply has.
Json reply_to(const std::string& action, const HttpResponse& response, const char* member) {
  std::optional<Json> reply = Json::parse(response.body);
  if (!response.ok() || !reply || reply->find(member) == nullptr) throw failure(action, response);
  return std::move(*reply);
}

}  // namespace

LakefsRepository::LakefsRepository(std::string name)
    : name_(std::move(name)),
      url_(without_final_slashes(lakectl_setting("LAKECTL_SERVER_ENDPOINT_URL", "server", "endpoint_url"))),
      authorization_(basic_authorization(
          lakectl_setting("LAKECTL_CREDENTIALS_ACCESS_KEY_ID", "credentials", "access_key_id"),
          lakectl_setting("LAKECTL_CREDENTIALS_SECRET_ACCESS_KEY", "credentials", "secret_access_key"))) {
  if (!url_.ends_with("/api/v1")) url_ += "/api/v1";
  url_ += "/repositories/" + percent_encode(name_);
  storage_namespace_ = reply_to("open lakefs://" + name_, get(""), "storage_namespace")["storage_namespace"].text();
}

std::optional<Json> LakefsRepository::find_commit(const std::string& ref) const {
  const HttpResponse response = get("/commits/" + percent_encode(ref));
  // A 404 without lakeFS's message is a proxy's, and pruning must not take it for a deleted ref.
  if (response.status == 404 && Json::parse(response.body).value_or(Json()).find("message") != nullptr)
    return std::nullopt;
  return reply_to("open " + place(ref, ""), response, "id");
}

std::map<std::string, std::string> LakefsRepository::list(const std::string& commit, const std::string& prefix) const {
  std::map<std::string, std::string> addresses;
  const std::string action = "list " + place(commit, prefix);
  for (Query query{{"prefix", prefix}, {"amount", "1000"}};;) {
    const HttpResponse response = get("/refs/" + percent_encode(commit) + "/objects/ls", query);
    const Json page = reply_to(action, response, "pagination");
    for (const Json& object : page["results"].items()) {
      if (const std::string& path = object["path"].text(); path.starts_with(prefix))
        addresses[path.substr(prefix.size())] = object["physical_address"].text();
    }
    if (page["pagination"]["has_more"].text() != "true") return addresses;
    const std::string& next = page["pagination"]["next_offset"].text();
    if (next <= std::exchange(query["after"], next)) throw failure(action + " past its first pages", response);
  }
}

std::string LakefsRepository::read(const std::string& commit, const std::string& path) const {
  HttpResponse response = get("/refs/" + percent_encode(commit) + "/objects", {{"path", path}});
  if (!response.ok()) throw failure("read " + place(commit, path), response);
  return std::move(response.body);
}

bool LakefsRepository::differs(const std::string& commit, const std::string& other, const std::string& prefix) const {
  const HttpResponse response = get(fmt::format("/refs/{}/diff/{}", percent_encode(other), percent_encode(commit)),
                                    {{"type", "two_dot"}, {"prefix", prefix}, {"amount", "1"}});
  return !reply_to("compare " + place(commit, prefix), response, "results")["results"].items().empty();
}

std::string LakefsRepository::place(const std::string& commit, const std::string& path) const {
  return without_final_slashes(fmt::format("lakefs://{}/{}/{}", name_, commit, path));
}

HttpResponse LakefsRepository::get(const std::string& path, const Query& query) const {
  const HttpRequest request{
      "GET", url_ + path + (query.empty() ? "" : '?' + encode_query(query)), {{"authorization", authorization_}}};
  return with_retries([&] { return send_http(request); });
}

}  // namespace distributary
