#include "stages/delta/unity/client.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/storage/retry.h"

namespace distributary::delta {
namespace {

constexpr long unauthorized = 401;
constexpr long forbidden = 403;

std::string remedy_for(const UnityReply& reply) {
  if (reply.response.status == unauthorized)
    return "set a valid DATABRICKS_TOKEN, or DATABRICKS_CLIENT_ID and DATABRICKS_CLIENT_SECRET";
  if (reply.response.status == forbidden) {
    return "the principal needs USE CATALOG, CREATE SCHEMA, USE SCHEMA, CREATE TABLE and EXTERNAL USE SCHEMA, and on "
           "the external location CREATE EXTERNAL TABLE and EXTERNAL USE LOCATION";
  }
  if (reply.is_missing()) return "check the name; the catalog must exist beforehand";
  if (!reply.body["error_code"].is(Kind::string)) return "check the network and DATABRICKS_HOST, and run again";
  return "fix the cause and run again; the tables' files are in place";
}

}  // namespace

bool UnityReply::is_missing() const {
  const std::string& code = body["error_code"].text();
  return code.ends_with("NOT_FOUND") || code.ends_with("DOES_NOT_EXIST");
}

bool UnityReply::already_exists() const { return body["error_code"].text().ends_with("ALREADY_EXISTS"); }

Problem UnityReply::problem(std::string_view action) const {
  const std::string explanation =
      body["message"].is(Kind::string) ? body["error_code"].text() + ": " + body["message"].text() : "";
  return {fmt::format("cannot {} in Unity Catalog: {}", action, response.describe(explanation)), remedy_for(*this)};
}

void UnityReply::require(std::string_view action) const {
  if (!ok()) throw Error::data(problem(action));
}

UnityReply UnityClient::get(const std::string& kind, const std::string& full_name) {
  return call("GET", kind + '/' + percent_encode(full_name));
}

UnityReply UnityClient::create(const std::string& kind, const Json& definition) {
  return call("POST", kind, definition.dump());
}

UnityReply UnityClient::drop(const std::string& kind, const std::string& full_name) {
  return call("DELETE", kind + '/' + percent_encode(full_name));
}

UnityReply UnityClient::list(const std::string& kind, Query query) {
  std::vector<Json> items;
  query["max_results"] = "0";  // Without it, Databricks does not page.
  while (true) {
    UnityReply reply = call("GET", kind + '?' + encode_query(query));
    if (!reply.ok()) return reply;
    if (Json* page = reply.body.find(kind)) std::ranges::move(page->items(), std::back_inserter(items));
    const Json& token = reply.body["next_page_token"];
    if (!token.is(Kind::string) || token.text().empty()) return {reply.response, Json::array(std::move(items))};
    if (std::exchange(query["page_token"], token.text()) == token.text())
      throw Error::data({"Unity Catalog sends the same page of " + kind + " again", "check DATABRICKS_HOST"});
  }
}

UnityReply UnityClient::call(const std::string& method, const std::string& path, const std::string& body) {
  const auto send = [&] {
    HttpRequest request{method, credentials_.host() + "/api/2.1/unity-catalog/" + path, {}, body};
    if (!body.empty()) request.headers["content-type"] = "application/json";
    if (const std::string& token = credentials_.token(); !token.empty())
      request.headers["authorization"] = "Bearer " + token;
    return send_http(request);
  };
  HttpResponse response = with_retries(send);
  // Databricks also answers 403 to a token that has ended.
  if (response.status == unauthorized || response.status == forbidden) {
    credentials_.forget_token();
    response = with_retries(send);
  }
  Json reply = Json::parse(response.body).value_or(Json());
  if (response.ok() && method != "DELETE" && !reply.is(Kind::object))
    throw Error::data({"the reply of Unity Catalog is not JSON", "check DATABRICKS_HOST"});
  return {std::move(response), std::move(reply)};
}

}  // namespace distributary::delta
