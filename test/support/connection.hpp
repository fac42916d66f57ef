// A small libpq wrapper for the cluster tests and the benchmark.
#pragma once

#include <libpq-fe.h>

#include <array>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace itemsets::client {

class SqlError : public std::runtime_error {
 public:
  SqlError(const std::string& message, std::string sqlstate)
      : std::runtime_error(message), sqlstate_(std::move(sqlstate)) {}

  const std::string& sqlstate() const { return sqlstate_; }

 private:
  std::string sqlstate_;
};

class Result {
 public:
  explicit Result(PGresult* result) : result_(result, PQclear) {}

  int rows() const { return PQntuples(result_.get()); }
  int columns() const { return PQnfields(result_.get()); }
  bool is_null(int row = 0, int column = 0) const { return PQgetisnull(result_.get(), row, column) != 0; }

  std::string text(int row = 0, int column = 0) const {
    if (row >= rows() || column >= columns()) throw std::out_of_range("the result has no such field");
    return PQgetvalue(result_.get(), row, column);
  }
  std::int64_t integer(int row = 0, int column = 0) const { return std::stoll(text(row, column)); }
  double number(int row = 0, int column = 0) const { return std::stod(text(row, column)); }
  bool boolean(int row = 0, int column = 0) const { return text(row, column) == "t"; }

 private:
  std::unique_ptr<PGresult, decltype(&PQclear)> result_;
};

// Every failure is thrown as an SqlError. What `options` leaves open comes from PGHOST and its kind.
class Connection {
 public:
  explicit Connection(const std::string& options = "") : connection_(PQconnectdb(options.c_str()), PQfinish) {
    if (PQstatus(handle()) != CONNECTION_OK) fail();
    execute("SET client_min_messages = warning");
  }

  // One or more statements; the result is the last one's.
  Result execute(const std::string& sql) { return checked(PQexec(handle(), sql.c_str())); }

  // One statement with $1, $2...
  Result execute(const std::string& sql, const std::vector<std::string>& parameters) {
    std::vector<const char*> values;
    values.reserve(parameters.size());
    for (const std::string& parameter : parameters) values.push_back(parameter.c_str());
    return checked(PQexecParams(handle(), sql.c_str(), static_cast<int>(values.size()), nullptr,
                                values.data(), nullptr, nullptr, 0));
  }

  // One statement with $1 in its binary form.
  Result execute_binary(const std::string& sql, std::string_view parameter) {
    const char* value = parameter.data();
    const int size = static_cast<int>(parameter.size());
    constexpr int binary = 1;
    return checked(PQexecParams(handle(), sql.c_str(), 1, nullptr, &value, &size, &binary, 0));
  }

  // Runs a COPY ... FROM STDIN on `data`.
  void copy_in(const std::string& sql, std::string_view data) {
    execute(sql);
    if (PQputCopyData(handle(), data.data(), static_cast<int>(data.size())) != 1) fail();
    if (PQputCopyEnd(handle(), nullptr) != 1) fail();
    finish();
  }

  // Sends one statement without waiting for it; finish() does that.
  void start(const std::string& sql) {
    if (PQsendQuery(handle(), sql.c_str()) != 1) fail();
  }

  Result finish() {
    PGresult* result = PQgetResult(handle());
    while (PGresult* further = PQgetResult(handle())) PQclear(further);
    return checked(result);
  }

  void cancel() {
    const std::unique_ptr<PGcancel, decltype(&PQfreeCancel)> request(PQgetCancel(handle()), PQfreeCancel);
    std::array<char, 256> message{};
    if (PQcancel(request.get(), message.data(), message.size()) != 1) throw SqlError(message.data(), "");
  }

  int backend_pid() const { return PQbackendPID(handle()); }
  PGconn* handle() const { return connection_.get(); }

 private:
  [[noreturn]] void fail() const { throw SqlError(PQerrorMessage(handle()), ""); }

  Result checked(PGresult* raw) const {
    if (raw == nullptr) fail();
    Result result(raw);
    if (PQresultStatus(raw) != PGRES_FATAL_ERROR) return result;
    const char* sqlstate = PQresultErrorField(raw, PG_DIAG_SQLSTATE);
    throw SqlError(PQresultErrorMessage(raw), sqlstate != nullptr ? sqlstate : "");
  }

  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
};

}  // namespace itemsets::client
