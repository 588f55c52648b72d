package vision

import "sync"

// second is a detector's network for dull fruit. Most flights never load it.
type second struct {
	runtime *Runtime
	file    []byte // nil if there is none

	once     sync.Once
	detector *Detector
	err      error
}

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
