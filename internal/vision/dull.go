package vision

import (
	"bytes"
	"sync"

	"bushel/models"
)

// second is the network that the shipped detector hands dull fruit over to. Most flights never load it.
type second struct {
	load func() (*Detector, error)

	once     sync.Once
	detector *Detector
	err      error
}

// secondFor returns nil for a user's model.
func (r *Runtime) secondFor(file []byte) *second {
	for _, pair := range [][2][]byte{{models.ScoutInt8, models.DullInt8}, {models.Scout, models.Dull}} {
		if bytes.Equal(file, pair[0]) {
			return &second{load: func() (*Detector, error) { return r.NewDetector(pair[1]) }}
		}
	}
	return nil
}

// ForDullFruit returns the shipped network that finds small, dull fruit without enlarging it, or nil if this detector
// is a user's. It lasts as long as this one.
func (d *Detector) ForDullFruit() (*Detector, error) {
	s := d.second
	if s == nil {
		return nil, nil
	}
	s.once.Do(func() { s.detector, s.err = s.load() })
	return s.detector, s.err
}

func (s *second) close() {
	if s != nil && s.detector != nil {
		s.detector.Close()
	}
}
