// Package testkit holds what the tests of several packages share.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Shared returns a path under the folder of real data that may lie beside the clone, and skips the test without it.
func Shared(t testing.TB, path string) string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	shared := filepath.Join(here, "../../../../shared")
	if _, err := os.Stat(shared); err != nil {
		t.Skip("needs the real photos and tracks in ../shared, which may not be redistributed")
	}
	return filepath.Join(shared, path)
}

// FFmpeg runs the toolchain's ffmpeg, and fails the test if it does.
func FFmpeg(t testing.TB, args ...string) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "ffmpeg", append([]string{"-v", "error", "-y"}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("ffmpeg %q: %v\n%s", args, err, out)
	}
}
