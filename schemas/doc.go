// Package schemas is bushel's public contract: its NATS subjects, streams and messages. It needs no cgo.
//
// Video and what is found in it travel as protobuf; records and counts travel as JSON.
package schemas

// Format is the version of everything that bushel stores. Each stream carries it in its metadata under FormatKey.
// A process reads OldestFormat too, and refuses any other.
const (
	Format       = "2"
	OldestFormat = "1"
	FormatKey    = "bushel.format"
)

// Method is the version of the way that video becomes a count. It rises with any change to detections, identities or
// checkpoints, so that one run is never the work of two methods.
const Method = 2
