// Abilium for C++17: owning types, distinct ids, ranges and results over abilium.h, whose comments
// say what each call does. Nothing here throws. The guide is docs/embedding-cpp.md.
#ifndef ABILIUM_HPP
#define ABILIUM_HPP

#include "abilium/net.hpp"

#endif
