// Expands list.inc. An includer defines the kinds of entry that it needs, and the rest give
// nothing.
#ifndef HEADING
#define HEADING(...)
#endif
#ifndef SETTING
#define SETTING(...)
#endif
#ifndef REQUEST
#define REQUEST(...)
#endif
#ifndef ALIAS
#define ALIAS(...)
#endif

#include "settings/list.inc"

#undef HEADING
#undef SETTING
#undef REQUEST
#undef ALIAS
