package engine

// DuckDB asks the linker for libstdc++.so, which comes only with a C++ compiler. The script of that name in link
// points to libstdc++.so.6, which comes with any gcc, so that a C compiler is enough.

// #cgo LDFLAGS: -L${SRCDIR}/link
import "C"
