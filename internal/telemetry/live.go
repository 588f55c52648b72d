package telemetry

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"

	"bushel/schemas"
)

const (
	// maxMessageBytes is several times a DJI aircraft's report.
	maxMessageBytes = 64 << 10
	// DJI documents only the aircraft's yaw as being from true north. It is taken for the camera's while the gimbal's is
	// within this of it; otherwise the heading is left to be worked out from the picture.
	maxGimbalTurnDegrees = 30
	// A unix_ms before this, in 2001, was meant in seconds.
	earliestUnixMS = 1e12
)

var errTooLong = fmt.Errorf("the message is past the limit of %d KB", maxMessageBytes>>10)

// ReadFix reads a live Fix in JSON. It gives nil for one without a position, as a drone that has no satellites sends.
func ReadFix(message []byte) (*schemas.Fix, error) {
	fix := &schemas.Fix{}
	if len(message) > maxMessageBytes {
		return nil, errTooLong
	} else if err := protojson.Unmarshal(message, fix); err != nil {
		return nil, err
	} else if fix.TimeMs != nil {
		return nil, errors.New("a live fix has unix_ms, and no time_ms")
	} else if fix.UnixMs != 0 && fix.UnixMs < earliestUnixMS {
		return nil, errors.New("unix_ms must be in milliseconds since 1970")
	}
	return positioned(fix)
}

// ReadOSD reads what DJI's Cloud API sends on thing/product/SERIAL/osd. Like ReadFix, it gives nil without a position.
func ReadOSD(message []byte) (*schemas.Fix, error) {
	if len(message) > maxMessageBytes {
		return nil, errTooLong
	}
	var aircraft struct {
		Timestamp int64
		Data      struct {
			Latitude, Longitude float64
			Elevation           *float32
			Heading             *float32 `json:"attitude_head"`
		}
	}
	var parts struct{ Data map[string]json.RawMessage }
	if err := json.Unmarshal(message, &aircraft); err != nil {
		return nil, err
	} else if err := json.Unmarshal(message, &parts); err != nil {
		return nil, err
	}
	data := aircraft.Data
	fix := &schemas.Fix{UnixMs: aircraft.Timestamp, Latitude: data.Latitude, Longitude: data.Longitude, HeightM: data.Elevation, HeadingDegrees: data.Heading}
	// A camera reports under TYPE-SUBTYPE-GIMBAL, and the main gimbal is 0.
	for _, name := range slices.Sorted(maps.Keys(parts.Data)) {
		var gimbal struct {
			Pitch *float32 `json:"gimbal_pitch"`
			Yaw   *float32 `json:"gimbal_yaw"`
		}
		if !strings.HasSuffix(name, "-0") || json.Unmarshal(parts.Data[name], &gimbal) != nil {
			continue
		}
		fix.PitchDegrees = gimbal.Pitch
		if gimbal.Yaw != nil && math.Abs(math.Remainder(float64(*gimbal.Yaw-fix.GetHeadingDegrees()), 360)) > maxGimbalTurnDegrees {
			fix.HeadingDegrees = nil
		}
	}
	return positioned(fix)
}

func positioned(fix *schemas.Fix) (*schemas.Fix, error) {
	switch {
	case Valid(fix):
		return fix, nil
	case fix.Latitude == 0 && fix.Longitude == 0:
		return nil, nil
	}
	return nil, fmt.Errorf("latitude %g and longitude %g are no place on Earth", fix.Latitude, fix.Longitude)
}

const (
	// The least delay among this many reports is taken for the difference between clocks. More ride out a longer
	// congestion; fewer follow a clock that is set back sooner.
	skewReports = 32
	// A smaller difference may be the network's delay, and is left alone.
	minSkewMS = 1000
)

// Skew finds how far a sender's clock is from ours. Live video is timed by ours, and a remote control's may be minutes out.
type Skew struct{ delaysMS []int64 }

// Note takes the times at which a report was sent, by the sender's clock, and arrived, by ours.
func (s *Skew) Note(sentMS, arrivedMS int64) {
	s.delaysMS = append(s.delaysMS[max(0, len(s.delaysMS)-skewReports+1):], arrivedMS-sentMS)
}

// Ours gives our clock's reading at one of the sender's, after at least one Note.
func (s *Skew) Ours(sentMS int64) int64 {
	delays := slices.Sorted(slices.Values(s.delaysMS))
	least := delays[0]
	if len(delays) > 2 && delays[1]-least > minSkewMS && delays[2]-delays[1] < minSkewMS {
		least = delays[1] // one report from the future sets no clock
	}
	if least > minSkewMS || least < 0 {
		return sentMS + least
	}
	return sentMS
}
