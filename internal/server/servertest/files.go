package servertest

import (
	"os"
	"path/filepath"
	"testing"
)

// ReadFile gives a file's bytes, or fails the test.
func ReadFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	Must(t, err)
	return data
}

// WriteFile makes a file and its folders, and gives its path.
func WriteFile(t testing.TB, path string, data []byte) string {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o750))
	Must(t, os.WriteFile(path, data, 0o600))
	return path
}
