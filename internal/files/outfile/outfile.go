// Package outfile writes the files that a user names, whole or not at all, and never over an input.
package outfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// For gives the path of one result among several: in the folder, if path is one, and otherwise with the name before
// path's extension. A sole result takes any other path as it is, and an empty path stays empty.
func For(path, name, extension string, results int) string {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return filepath.Join(path, name+extension)
	case path == "" || results == 1:
		return path
	}
	return strings.TrimSuffix(path, filepath.Ext(path)) + "-" + name + filepath.Ext(path)
}

// Check refuses outputs that cannot be written, or that would replace an input or one another. It skips empty paths.
func Check(outputs, inputs []string) error {
	var protected []fs.FileInfo
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil {
			protected = append(protected, info)
		}
	}
	taken := map[string]bool{}
	for _, output := range outputs {
		if output == "" {
			continue
		}
		absolute, err := filepath.Abs(output)
		if err != nil {
			return err
		}
		if taken[absolute] {
			return fmt.Errorf("cannot write %s: two results would have that name", output)
		}
		taken[absolute] = true
		if err := check(output, protected); err != nil {
			return fmt.Errorf("cannot write %s: %w", output, err)
		}
	}
	return nil
}

func check(output string, protected []fs.FileInfo) error {
	if info, err := os.Stat(output); err == nil {
		for _, input := range protected {
			if os.SameFile(info, input) {
				return errors.New("it is an input")
			}
		}
		if info.IsDir() {
			return errors.New("it is a folder")
		} else if !info.Mode().IsRegular() {
			return nil
		}
	}
	probe, err := os.Create(draftOf(target(output)))
	if err != nil {
		return errors.Unwrap(err) // without the draft's name
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func draftOf(path string) string { return filepath.Join(filepath.Dir(path), ".bushel-"+rand.Text()) }

// Write fills a draft beside a path, which it replaces on success. A pipe or a device is written directly.
func Write(path string, write func(io.Writer) error) error {
	return Make(path, func(draft string) error { return fill(draft, write) })
}

// Make is Write for a library that opens the file itself.
func Make(path string, create func(draft string) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return create(path)
	}
	file := target(path)
	draft := draftOf(file)
	defer os.Remove(draft)
	err := create(draft)
	if err == nil {
		err = flush(draft) // an export may be the only copy a moment later
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return os.Rename(draft, file)
}

// target follows links, such as /dev/stdout, so that the file is replaced and not the link.
func target(path string) string {
	if file, err := filepath.EvalSymlinks(path); err == nil {
		return file
	}
	return path
}

func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func fill(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
