#pragma once

#include <libpq-fe.h>

#include "engine/base/shared_library.h"

namespace distributary::postgres {

struct Libpq {
  SharedLibrary library{"libpq.so.5", "libpq5"};
  decltype(&PQclear) clear = library["PQclear"];
  decltype(&PQcmdTuples) cmd_tuples = library["PQcmdTuples"];
  decltype(&PQconnectdbParams) connectdb_params = library["PQconnectdbParams"];
  decltype(&PQconninfoFree) conninfo_free = library["PQconninfoFree"];
  decltype(&PQconninfoParse) conninfo_parse = library["PQconninfoParse"];
  decltype(&PQerrorMessage) error_message = library["PQerrorMessage"];
  decltype(&PQexec) exec = library["PQexec"];
  decltype(&PQexecParams) exec_params = library["PQexecParams"];
  decltype(&PQfinish) finish = library["PQfinish"];
  decltype(&PQgetResult) get_result = library["PQgetResult"];
  decltype(&PQgetlength) getlength = library["PQgetlength"];
  decltype(&PQgetvalue) getvalue = library["PQgetvalue"];
  decltype(&PQntuples) ntuples = library["PQntuples"];
  decltype(&PQparameterStatus) parameter_status = library["PQparameterStatus"];
  decltype(&PQputCopyData) put_copy_data = library["PQputCopyData"];
  decltype(&PQputCopyEnd) put_copy_end = library["PQputCopyEnd"];
  decltype(&PQresultErrorField) result_error_field = library["PQresultErrorField"];
  decltype(&PQresultStatus) result_status = library["PQresultStatus"];
  decltype(&PQsetNoticeProcessor) set_notice_processor = library["PQsetNoticeProcessor"];
  decltype(&PQsocket) socket = library["PQsocket"];
  decltype(&PQstatus) status = library["PQstatus"];
  decltype(&PQtransactionStatus) transaction_status = library["PQtransactionStatus"];
};

// Throws if it is not installed.
inline const Libpq& libpq() {
  static const Libpq loaded;
  return loaded;
}

}  // namespace distributary::postgres
