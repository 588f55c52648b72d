package vision

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"bushel/models"
)

// dullKey holds the name of the shipped network that a detector hands small, dull fruit over to.
const dullKey = "dull_model"

// second is a detector's network for dull fruit. Most flights never load it.
type second struct {
	runtime *Runtime
	file    []byte // nil if there is none

	once     sync.Once
	detector *Detector
	err      error
}

// namedDull returns the network that a detector's metadata names, or nil.
func namedDull(metadata map[string]string) ([]byte, error) {
	name, shipped := metadata[dullKey], models.Detectors()
	if name != "" && shipped[name] == nil {
		return nil, fmt.Errorf("its metadata has %s %.40q, which must be one of %s",
			dullKey, name, strings.Join(slices.Sorted(maps.Keys(shipped)), ", "))
	}
	return shipped[name], nil
}

// DullModel returns the file of the network for dull fruit, or nil if this detector has none.
func (d *Detector) DullModel() []byte { return d.second.file }

// SetDullModel replaces the network that the metadata names; nil leaves none. It must precede ForDullFruit.
func (d *Detector) SetDullModel(file []byte) { d.second.file = file }

// ForDullFruit returns the network that finds small, dull fruit without enlarging it, or nil if this detector has
// none. It lasts as long as this one.
func (d *Detector) ForDullFruit() (*Detector, error) {
	s := &d.second
	if s.file == nil {
		return nil, nil
	}
	s.once.Do(func() { s.detector, s.err = s.runtime.NewDetector(s.file) })
	return s.detector, s.err
}

func (s *second) close() {
	if s.detector != nil {
		s.detector.Close()
	}
}
