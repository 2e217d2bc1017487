#include <crctable.hpp>

unsigned first() { return crctable::table<crctable::kEthernet>()[1]; }
