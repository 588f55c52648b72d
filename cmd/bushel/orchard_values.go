package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"bushel/internal/files/table"
	"bushel/internal/orchard/unit"
	"bushel/schemas"
)

// dayFlag is a date as people write it, or "" for none.
type dayFlag schemas.Day

func (d *dayFlag) String() string { return string(*d) }

func (d *dayFlag) Type() string { return "date" }

func (d *dayFlag) Set(text string) error {
	day, err := table.ReadDate(text)
	if *d = dayFlag(schemas.DayOf(day)); text == "" {
		*d, err = "", nil
	}
	return err
}

// feetFlag is given in feet, and holds metres.
type feetFlag float64

func (f *feetFlag) String() string { return fmt.Sprint(unit.Foot.From(unit.Metre, float64(*f))) }

func (f *feetFlag) Type() string { return "float" }

func (f *feetFlag) Set(text string) error {
	feet, err := strconv.ParseFloat(text, 64)
	*f = feetFlag(unit.Metre.From(unit.Foot, feet))
	return err
}

// keyFlags are flags that stand for keys of the API's JSON, so that both take the same units.
type keyFlags struct {
	cmd   *cobra.Command
	names []string
	// values point to the flags' own, by key.
	values []map[string]any
}

func (k *keyFlags) add(name, key string, value any) {
	k.names, k.values = append(k.names, name), append(k.values, map[string]any{strings.ReplaceAll(key, "-", "_"): value})
}

// number adds a flag, and flags for the same in other units.
func (k *keyFlags) number(name, usage string, others ...string) {
	k.add(name, name, k.cmd.Flags().Float64(name, 0, usage))
	for _, other := range others {
		k.add(other, other, k.cmd.Flags().Float64(other, 0, fmt.Sprintf("--%s in %s", name, other[strings.LastIndex(other, "-")+1:])))
	}
	if len(others) > 0 {
		k.cmd.MarkFlagsMutuallyExclusive(append(others, name)...)
	}
}

func (k *keyFlags) text(name, usage string) { k.add(name, name, k.cmd.Flags().String(name, "", usage)) }

func (k *keyFlags) day(name, usage string) {
	day := new(dayFlag)
	k.cmd.Flags().Var(day, name, usage)
	k.add(name, name, day)
}

// given reports whether any of the flags was given.
func (k *keyFlags) given() bool { return slices.ContainsFunc(k.names, k.cmd.Flags().Changed) }

// decode sets the fields whose flags were given.
func (k *keyFlags) decode(into any) error {
	for i, name := range k.names {
		if !k.cmd.Flags().Changed(name) {
			continue
		}
		data, err := json.Marshal(k.values[i])
		if err != nil {
			return fmt.Errorf("--%s is not a number", name)
		} else if unit.Decode(data, into) != nil {
			return fmt.Errorf("--%s does not apply to a record of that kind", name)
		}
	}
	return nil
}
