package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)`)

// condaPackage is what conda records of an installed package.
type condaPackage struct {
	Name, Version, Build, License string
	Files                         []string
	// Unpacked is in conda's cache, and holds the package's licences.
	Unpacked string `json:"extracted_package_dir"`
}

// writeLicences copies the licences of the libraries' packages and of the Go modules, and lists them in CONTENTS.
func writeLicences(folder, prefix string, libraries []string) error {
	packages, err := packagesOf(prefix, libraries)
	if err != nil {
		return err
	}
	var contents strings.Builder
	var missing []string
	contents.WriteString("Packages of conda-forge: name, version, build and licence\n\n")
	for _, p := range packages {
		fmt.Fprintln(&contents, p.Name, p.Version, p.Build, p.License)
		if _, err := os.Stat(p.Unpacked); err != nil {
			missing = append(missing, p.Name)
			continue
		}
		// A few packages install their texts instead.
		texts, _ := filepath.Glob(filepath.Join(p.Unpacked, "share/licenses/*"))
		for _, from := range append(texts, filepath.Join(p.Unpacked, "info/licenses")) {
			if err := os.CopyFS(filepath.Join(folder, "licences", p.Name), os.DirFS(from)); err != nil && !errors.Is(err, os.ErrNotExist) && !errors.Is(err, os.ErrExist) {
				return err
			}
		}
	}
	if missing != nil {
		fmt.Fprintf(os.Stderr, "stage: conda's cache no longer has the licences of %d packages, such as %s; "+
			"before you pass this build on, remove %s and build again\n", len(missing), missing[0], prefix)
	}
	contents.WriteString("\nGo modules: path and version\n\n")
	if err := copyGoLicences(filepath.Join(folder, "licences"), &contents); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "CONTENTS"), []byte(contents.String()), 0o644)
}

// packagesOf returns the packages that the libraries came from, with Go's, whose runtime is in the binary, and
// FreeType's, which holds the licence that its library's package lacks.
func packagesOf(prefix string, libraries []string) ([]condaPackage, error) {
	prefix, err := filepath.EvalSymlinks(prefix)
	if err != nil {
		return nil, err
	}
	records, _ := filepath.Glob(filepath.Join(prefix, "conda-meta/*.json"))
	var packages []condaPackage
	for _, record := range records {
		var p condaPackage
		text, err := os.ReadFile(record)
		if err := errors.Join(err, json.Unmarshal(text, &p)); err != nil {
			return nil, fmt.Errorf("%s: %w", record, err)
		}
		if p.Name == "go" || p.Name == "freetype" || slices.ContainsFunc(p.Files, func(file string) bool { return slices.Contains(libraries, filepath.Join(prefix, file)) }) {
			packages = append(packages, p)
		}
	}
	return packages, nil
}

func copyGoLicences(folder string, contents *strings.Builder) error {
	listing, err := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}} {{.Dir}}{{end}}{{end}}", "./cmd/bushel").Output()
	if err != nil {
		return fmt.Errorf("list the Go modules: %w", err)
	}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(listing)))) {
		module := strings.SplitN(strings.TrimSpace(line), " ", 3)
		fmt.Fprintln(contents, module[0], module[1])
		entries, err := os.ReadDir(module[2])
		for _, entry := range entries {
			if entry.Type().IsRegular() && licenceName.MatchString(entry.Name()) {
				err = errors.Join(err, copyFile(filepath.Join(folder, module[0], entry.Name()), filepath.Join(module[2], entry.Name())))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
