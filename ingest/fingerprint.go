package ingest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Fingerprint reads the whole recording and returns the SHA-256, in hexadecimal, of its pictures, their times and their
// rotation. Renaming or remuxing a recording does not change it; cutting or re-encoding it does.
func (r *Recording) Fingerprint(ctx context.Context) (string, error) {
	hash := sha256.New()
	for segment, err := range r.Segments() {
		if err != nil {
			return "", err
		}
		if err := ctx.Err(); err != nil {
			return "", err
		}
		for _, packet := range segment.Packets {
			fmt.Fprintln(hash, segment.RotationDegrees, packet.Frame, packet.TimeMs, len(packet.Data))
			hash.Write(packet.Data)
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
