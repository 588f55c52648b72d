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

// ONNX Runtime and PROJ are loaded by name while bushel runs, so no file lists them.
const onnxRuntime, proj = "libonnxruntime.so.1", "libproj.so.25"

// bundleGDAL puts the programs that read maps, and the database of coordinate systems, among the libraries.
func bundleGDAL(folder, prefix string) (programs []string, err error) {
	for _, name := range []string{"ogrinfo", "ogr2ogr"} {
		program := filepath.Join(folder, name)
		if err := copyFile(program, filepath.Join(prefix, "bin", name)); err != nil {
			return nil, err
		} else if err := setRunPath(program, "$ORIGIN"); err != nil {
			return nil, err
		}
		programs = append(programs, program)
	}
	return programs, copyFile(filepath.Join(folder, "proj.db"), filepath.Join(prefix, "share/proj/proj.db"))
}

// glibc must be the machine's own.
var glibc = regexp.MustCompile(`^(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|util))\.so\.\d$`)

// bundle copies the libraries that some binaries need, and those that they need, and returns the paths of the originals.
func bundle(folder, prefix string, binaries []string) ([]string, error) {
	wanted := []string{onnxRuntime, proj}
	for _, binary := range binaries {
		needed, err := neededBy(binary)
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, needed...)
	}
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
