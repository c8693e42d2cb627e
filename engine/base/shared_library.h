// A library that is loaded on first use, because loading it and all that it needs would double the start-up of every
// run.
#pragma once

#include <string>

namespace distributary {

class SharedLibrary {
 public:
  struct Symbol {
    void* address;

    template <class Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };

  // It stays loaded. Both throw if something is missing, and name the Debian package that has it.
  SharedLibrary(std::string file, std::string package);
  Symbol operator[](const char* name) const;

 private:
  void* checked(void* loaded) const;

  std::string file_;
  std::string package_;
  void* handle_;
};

}  // namespace distributary
