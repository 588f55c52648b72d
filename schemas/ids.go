package schemas

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// DefaultOrchard holds the flights that name no orchard.
const DefaultOrchard = "default"

// MaxIDLength is the most characters in the ID of an orchard, a flight or a drone.
const MaxIDLength = 64

// CheckID refuses an ID that could widen a subject or escape a folder. Kind says what it names, for the message.
func CheckID(kind, id string) error {
	if id == "" || utf8.RuneCountInString(id) > MaxIDLength || strings.ContainsFunc(id, foreignToID) {
		return fmt.Errorf("%.80q cannot name %s: use 1 to %d letters, digits, - and _", id, kind, MaxIDLength)
	}
	return nil
}

// IDFrom makes a valid ID of any name. It leaves room for a suffix of 16 characters.
func IDFrom(name string) string {
	id := []rune(strings.Join(strings.FieldsFunc(name, foreignToID), "-"))
	if len(id) == 0 {
		return "flight"
	}
	return string(id[:min(len(id), MaxIDLength-16)])
}

func foreignToID(r rune) bool {
	return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && r != '-' && r != '_'
}

// FlightKey names a flight within an installation.
type FlightKey struct {
	Orchard string `json:"orchard"`
	ID      string `json:"id"`
}

func (k FlightKey) Check() error {
	if err := CheckID("an orchard", k.Orchard); err != nil {
		return err
	}
	return CheckID("a flight", k.ID)
}

// String gives the key as it stands in subjects.
func (k FlightKey) String() string { return k.Orchard + "." + k.ID }

// RunKey names one count of a flight.
type RunKey struct {
	Flight FlightKey `json:"flight"`
	Number int       `json:"number"`
}

// String gives the key as it stands in subjects.
func (k RunKey) String() string { return fmt.Sprintf("%s.%d", k.Flight, k.Number) }
