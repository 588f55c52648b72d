package main

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// onnxRuntime is loaded by name while bushel runs, so no file lists it.
const onnxRuntime = "libonnxruntime.so.1"

// glibc must be the machine's own.
var glibc = regexp.MustCompile(`^(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|util))\.so\.\d$`)

// bundle copies the libraries that a binary needs, and those that they need, and returns the paths of the originals.
func bundle(folder, prefix, binary string) ([]string, error) {
	wanted, err := neededBy(binary)
	if err != nil {
		return nil, err
	}
	wanted = append(wanted, onnxRuntime)
	copies := map[string]string{} // by original
	for i := 0; i < len(wanted); i++ {
		name := wanted[i]
		if glibc.MatchString(name) || slices.Index(wanted, name) < i {
			continue
		}
		original, err := filepath.EvalSymlinks(filepath.Join(prefix, "lib", name))
		if err != nil {
			return nil, err
		}
		// One library can have two names, and must be loaded only once.
		if first, copied := copies[original]; copied {
			if err := os.Symlink(first, filepath.Join(folder, name)); err != nil {
				return nil, err
			}
			continue
		}
		more, err := neededBy(original)
		if err := errors.Join(err, copyFile(filepath.Join(folder, name), original)); err != nil {
			return nil, err
		}
		copies[original], wanted = name, append(wanted, more...)
	}
	return slices.Collect(maps.Keys(copies)), nil
}

func neededBy(path string) ([]string, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.ImportedLibraries()
}

// setRunPath overwrites a binary's run path with a shorter one. Linking cannot do that, since conda's compiler always
// adds its own prefix.
func setRunPath(binary, runPath string) error {
	content, err := os.ReadFile(binary)
	if err != nil {
		return err
	}
	file, err := elf.NewFile(bytes.NewReader(content))
	if err != nil {
		return err
	}
	offsets, err := file.DynValue(elf.DT_RPATH)
	if err != nil || len(offsets) != 1 {
		return errors.Join(fmt.Errorf("%s has %d run paths, not one", binary, len(offsets)), err)
	}
	old := content[file.Section(".dynstr").Offset+offsets[0]:]
	if bytes.IndexByte(old, 0) < len(runPath) {
		return fmt.Errorf("%s has no room for the run path %s", binary, runPath)
	}
	copy(old, runPath+"\x00")
	return os.WriteFile(binary, content, 0o755)
}
