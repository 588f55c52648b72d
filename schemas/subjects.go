package schemas

import (
	"fmt"
	"strings"
)

// Stream names a JetStream stream. It holds the subjects that start with "bushel." and its name in lower case.
type Stream string

// The streams, in the order of a flight's way through them.
const (
	StreamRecords     Stream = "RECORDS"     // the latest Flight of each flight, and settings
	StreamModels      Stream = "MODELS"      // ONNX files by hash
	StreamVideo       Stream = "VIDEO"       // Segment: the archive
	StreamJobs        Stream = "JOBS"        // Job: work for detectors
	StreamDetections  Stream = "DETECTIONS"  // Detections, until a checkpoint covers them
	StreamCheckpoints Stream = "CHECKPOINTS" // trackers' state, until their run ends
	StreamTracks      Stream = "TRACKS"      // Tracks
	StreamFruit       Stream = "FRUIT"       // Tally
	StreamTelemetry   Stream = "TELEMETRY"   // where the drones were
	StreamCounts      Stream = "COUNTS"      // FlightCount and yields, as JSON
)

func Streams() []Stream {
	return []Stream{
		StreamRecords, StreamModels, StreamVideo, StreamJobs, StreamDetections,
		StreamCheckpoints, StreamTracks, StreamFruit, StreamTelemetry, StreamCounts,
	}
}

// StreamOf gives the stream that holds a subject.
func StreamOf(subject string) Stream {
	name, _, _ := strings.Cut(strings.TrimPrefix(subject, "bushel."), ".")
	return Stream(strings.ToUpper(name))
}

// Subject joins tokens, which may be wildcards, into a subject of the stream.
func (s Stream) Subject(tokens ...any) string {
	subject := []byte("bushel." + strings.ToLower(string(s)))
	for _, token := range tokens {
		subject = fmt.Append(append(subject, '.'), token)
	}
	return string(subject)
}

// StoredSubject is where the server announces, without its payload, each message that it has stored under a subject.
func StoredSubject(subject string) string {
	return "bushel.stored" + strings.TrimPrefix(subject, "bushel")
}

// RecordSubject holds an orchard's record of some kind. Only its latest value is kept.
func RecordSubject(orchard, kind, name string) string {
	return StreamRecords.Subject(orchard, kind, name)
}

// RecordOrchard gives the orchard in a RecordSubject.
func RecordOrchard(subject string) string { return strings.Split(subject, ".")[2] }

// DefaultsSubject holds the installation's Defaults.
const DefaultsSubject = "bushel.records.defaults"

// RecordSubject holds the flight's Flight.
func (k FlightKey) RecordSubject() string { return RecordSubject(k.Orchard, "flight", k.ID) }

// CountSubject holds each FlightCount of the flight.
func (k FlightKey) CountSubject() string { return StreamCounts.Subject(k.Orchard, "flight", k.ID) }

// VideoSubject holds one Segment of the flight.
func (k FlightKey) VideoSubject(segment uint32) string { return StreamVideo.Subject(k, segment) }

// DetectionsSubject holds the Detections of one segment.
func (k RunKey) DetectionsSubject(segment uint32) string { return StreamDetections.Subject(k, segment) }

// TracksSubject holds the Tracks of one segment.
func (k RunKey) TracksSubject(segment uint32) string { return StreamTracks.Subject(k, segment) }

// TallySubject holds the Tally after one segment.
func (k RunKey) TallySubject(segment uint32) string { return StreamFruit.Subject(k, segment) }
