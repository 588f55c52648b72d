package models

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// DullKey is the key of a detector's metadata that names the shipped network to which it hands small, dull fruit.
const DullKey = "dull_model"

// Detectors gives the shipped detectors by their names, which are their files' without the extension.
func Detectors() map[string][]byte {
	return map[string][]byte{"scout": Scout, "scout-int8": ScoutInt8, "scout-dull": Dull, "scout-dull-int8": DullInt8}
}

// DullFor returns the network that a detector's metadata names, or nil.
func DullFor(metadata map[string]string) ([]byte, error) {
	name, shipped := metadata[DullKey], Detectors()
	if name != "" && shipped[name] == nil {
		return nil, fmt.Errorf("its metadata has %s %.40q, which must be one of %s",
			DullKey, name, strings.Join(slices.Sorted(maps.Keys(shipped)), ", "))
	}
	return shipped[name], nil
}
