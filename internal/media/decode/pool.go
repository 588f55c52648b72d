package decode

import (
	"encoding/base64"
	"errors"
	"slices"
	"sync"

	"bushel/internal/cuda"
	"bushel/internal/media/nal"
	"bushel/schemas"
)

// trialFrame is a grey picture of 192x144 in H.264, which every NVDEC takes.
const trialFrame = "AAAAAWdkAAus2UME7ARAAAADAEAAAAyDxQplgAAAAAFo6+PLIsAAAAFliIQAK//+9nN8JXJY43mS9yy/LoSXL9iLwxyIBl2xrww/kMAABtABKx0lHLnB"

// Pool keeps decoders from one segment to the next, since creating NVDEC's takes longer than decoding a segment. It is
// safe for concurrent use. The zero value decodes in software.
type Pool struct {
	gpu *cuda.GPU

	mutex sync.Mutex
	idle  []*Decoder // the one used last is last
	// lent is how many are in use, and mostLent how many ever were at once. It keeps no more than that.
	lent, mostLent int
}

// OpenNVDEC returns a Pool of a GPU's decoders, once one of them has decoded a frame. FFmpeg loads NVDEC's library only
// then, and turns to software in silence if it is missing.
func OpenNVDEC(gpu *cuda.GPU) (*Pool, error) {
	p := &Pool{gpu: gpu}
	if err := p.try(); err != nil {
		return nil, err
	}
	return p, nil
}

var errNoNVDEC = errors.New("NVDEC did not decode a trial frame; it needs the driver's libnvcuvid.so.1, which a container gets with the capability `video`")

func (p *Pool) try() error {
	data, _ := base64.StdEncoding.DecodeString(trialFrame)
	trial := &schemas.Segment{Codec: schemas.Codec_CODEC_H264, Packets: []*schemas.Packet{{Data: data, Key: true}}}
	d, err := p.Get(trial, Options{})
	if err != nil {
		return err
	}
	defer p.Discard(d)
	for frame, err := range d.Decode(trial.Packets, true) {
		if err != nil {
			return err
		}
		if !d.OnGPU() {
			return errNoNVDEC
		}
		return frame.fetch()
	}
	return errors.New("the trial gave no frame")
}

// Get returns a decoder for all the packets of one segment of H.264 or H.265, which has some and is in no chain. It yields
// no frame that is unwanted.
func (p *Pool) Get(segment *schemas.Segment, options Options) (*Decoder, error) {
	var sets string
	// Only an IDR picture can follow any other in H.264.
	if first := nal.NewParser(segment.Codec).Parse(nal.Split(segment.Packets[0].Data)); first != nil &&
		(first.IDR || first.Key && segment.Codec == schemas.Codec_CODEC_H265) {
		sets = string(first.Sets)
	}
	if d := p.take(sets); d != nil {
		d.restart(segment.RotationDegrees, options)
		return d, nil
	}
	d, err := open(segment.Codec, segment.RotationDegrees, options, func(d *Decoder) error { return d.attach(p.gpu) })
	if err != nil {
		p.giveBack(nil)
		return nil, err
	}
	d.sets = sets
	return d, nil
}

// take returns an idle decoder for some parameter sets, or nil. It then closes another, if need be, to make room.
func (p *Pool) take(sets string) *Decoder {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.lent++
	p.mostLent = max(p.mostLent, p.lent)
	for i, d := range slices.Backward(p.idle) {
		if d.sets == sets {
			p.idle = slices.Delete(p.idle, i, i+1)
			return d
		}
	}
	if p.lent+len(p.idle) > p.mostLent {
		p.idle[0].Close()
		p.idle = slices.Delete(p.idle, 0, 1)
	}
	return nil
}

// Put takes back a decoder that met no fault.
func (p *Pool) Put(d *Decoder) {
	if !d.reusable() || p.gpu != nil && !d.OnGPU() {
		p.Discard(d)
		return
	}
	d.options = Options{}
	p.giveBack(d)
}

// Discard takes back a decoder, and closes it.
func (p *Pool) Discard(d *Decoder) {
	d.Close()
	p.giveBack(nil)
}

func (p *Pool) giveBack(d *Decoder) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.lent--; d != nil {
		p.idle = append(p.idle, d)
	}
}

// CloseIdle frees the decoders that are not in use.
func (p *Pool) CloseIdle() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, d := range p.idle {
		d.Close()
	}
	p.idle = nil
}
