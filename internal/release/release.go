// Package release names this build of bushel.
package release

// Version is set by the Makefile, at link time.
var Version = "unknown"
