package access

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"bushel/internal/files/outfile"
)

// File is a set of users. The zero value has none.
type File struct {
	// Users are in the order of their names.
	Users []User

	storage any // the pipeline account's JetStream limits, which an operator may edit
}

// Read reads a file that holds what Config gave.
func Read(path string) (*File, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the users, whom `bushel user add` makes: %w", err)
	}
	var c config
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(content, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	if err := decoder.Decode(&c); err != nil {
		return nil, fmt.Errorf("%s is not as `bushel user` writes it: %w", path, err)
	}
	f := &File{}
	for name, a := range c.Accounts {
		if a = cmp.Or(a, &account{}); name == pipelineAccount {
			f.storage = a.JetStream
		}
		for _, l := range a.Users {
			if err := f.Add(l.user(name)); err != nil {
				return nil, fmt.Errorf("%s: account %s: %w", path, name, err)
			}
		}
	}
	return f, nil
}

func thirdTokens(subjects []string, prefix string) (tokens []string) {
	for _, subject := range subjects {
		if strings.HasPrefix(subject, prefix) {
			tokens = append(tokens, strings.Split(subject, ".")[2])
		}
	}
	return tokens
}

// Add adds a user who has a password.
func (f *File) Add(u User) error {
	if err := u.Check(); err != nil {
		return err
	}
	place, taken := slices.BinarySearchFunc(f.Users, u, func(a, b User) int { return cmp.Compare(a.Name, b.Name) })
	if taken {
		return fmt.Errorf("there is a user %s already", u.Name)
	} else if u.hash == "" {
		return fmt.Errorf("user %s has no password", u.Name)
	}
	f.Users = slices.Insert(f.Users, place, u)
	return nil
}

// Remove reports whether there was a user of that name.
func (f *File) Remove(name string) bool {
	before := len(f.Users)
	f.Users = slices.DeleteFunc(f.Users, func(u User) bool { return u.Name == name })
	return len(f.Users) < before
}

// Write replaces a file, and keeps its mode. A new one is for its owner alone.
func (f *File) Write(path string) error {
	if len(f.Users) == 0 {
		return errors.New("the last user must stay: a NATS server without users lets anyone in")
	}
	mode := os.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return outfile.Make(path, func(draft string) error { return os.WriteFile(draft, f.Config(), mode) })
}

// Config gives the users as NATS configuration, in its JSON form.
func (f *File) Config() []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // NATS does not read \u003e
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(f.config()) // all of it is plain data
	return text.Bytes()
}
