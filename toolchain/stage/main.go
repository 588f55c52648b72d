// Command stage lays out a folder from which bin/bushel runs on any Linux machine, or compresses that folder.
// The Makefile runs it from the repository's root, inside toolchain/dev.
package main

import (
	"archive/tar"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/klauspost/compress/gzip"
)

const (
	libraryFolder = "lib/bushel"
	docFolder     = "share/doc/bushel"
	// gzipLevel trades the archive's size against the time to make it.
	gzipLevel = 3
)

func main() {
	cuda := flag.Bool("cuda", false, "add the libraries of make build-cuda")
	compressing := flag.Bool("compress", false, "write FOLDER.tar.gz from a folder that is laid out")
	flag.Parse()
	var err error
	switch folder := flag.Arg(0); {
	case folder == "":
		err = errors.New("name a folder")
	case runtime.GOOS != "linux":
		err = errors.New("archives and installing need Linux; elsewhere, use make build and bin/bushel")
	case *compressing:
		err = compress(folder)
	default:
		err = stage(folder, os.Getenv("CONDA_PREFIX"), *cuda)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "stage:", err)
		os.Exit(1)
	}
}

func stage(folder, prefix string, cuda bool) error {
	files := map[string]string{
		"Makefile":                              "toolchain/stage/archive.mk",
		docFolder + "/LICENSE":                  "LICENSE",
		docFolder + "/NOTICE":                   "toolchain/stage/NOTICE",
		docFolder + "/model-card.md":            "models/README.md",
		docFolder + "/flower-photo-credits.txt": "models/flower-photo-credits.txt",
	}
	// The GPU's benchmark comes along, with the PyTorch form of the detector.
	patterns := []string{"bin/bushel", "bench/common.py", "bench/gpu*.py", "models/scout.pt",
		"train/__init__.py", "train/checkpoint.py", "train/errors.py", "train/networks/*.py"}
	if cuda {
		patterns = append(patterns, libraryFolder+"/cuda/*")
	}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			return fmt.Errorf("found no %s", pattern)
		}
		for _, path := range paths {
			files[path] = path
		}
	}
	for to, from := range files {
		if err := copyFile(filepath.Join(folder, to), from); err != nil {
			return err
		}
	}
	binary := filepath.Join(folder, "bin/bushel")
	if err := setRunPath(binary, "$ORIGIN/../"+libraryFolder); err != nil {
		return err
	}
	programs, err := bundleGDAL(filepath.Join(folder, libraryFolder), prefix)
	if err != nil {
		return err
	}
	libraries, err := bundle(filepath.Join(folder, libraryFolder), prefix, append(programs, binary))
	if err != nil {
		return err
	}
	if err := writeLicences(filepath.Join(folder, docFolder), prefix, libraries); err != nil {
		return err
	}
	return writeCompletions(folder, binary)
}

func writeCompletions(folder, binary string) error {
	for shell, path := range map[string]string{
		"bash": "bash-completion/completions/bushel", "zsh": "zsh/site-functions/_bushel", "fish": "fish/vendor_completions.d/bushel.fish",
	} {
		cmd := exec.Command(binary, "completion", shell)
		cmd.Stderr = os.Stderr
		script, err := cmd.Output()
		if err != nil {
			return fmt.Errorf("run %s: %w", binary, err)
		}
		path = filepath.Join(folder, "share", path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, script, 0o644)); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o755)); err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644|info.Mode()&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// compress uses gzip because every tar reads it.
func compress(folder string) error {
	path := folder + ".tar.gz"
	file, err := os.CreateTemp(filepath.Dir(folder), ".partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	zipped, err := gzip.NewWriterLevel(file, gzipLevel)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(zipped)
	err = filepath.Walk(folder, func(name string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		return add(archive, filepath.Dir(folder), name, info)
	})
	if err := errors.Join(err, archive.Close(), zipped.Close(), file.Chmod(0o644), file.Close()); err != nil {
		return err
	}
	fmt.Println(path)
	return os.Rename(file.Name(), path)
}

func add(archive *tar.Writer, root, path string, info fs.FileInfo) error {
	link, _ := os.Readlink(path) // empty for anything but a link
	header, err := tar.FileInfoHeader(info, link)
	if err != nil {
		return err
	}
	if header.Name, err = filepath.Rel(root, path); err != nil {
		return err
	}
	// Unpacked by root, the files would otherwise belong to whoever has the builder's number.
	header.Uid, header.Gid, header.Uname, header.Gname = 0, 0, "", ""
	if err := archive.WriteHeader(header); err != nil || !info.Mode().IsRegular() {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(archive, file)
	return err
}
