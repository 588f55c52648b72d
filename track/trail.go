package track

// trail is the camera's last stretch, newest last. It tells how long a new fruit's place was in view without it.
type trail []stride

type stride struct {
	Back   similarity
	Weight float32
}

func (t *trail) add(moved similarity, weight float32) {
	const finest = longestAbsence / 50.0
	if n := len(*t) - 1; n >= 0 && (*t)[n].Weight < finest {
		(*t)[n] = stride{moved.inverse().then((*t)[n].Back), (*t)[n].Weight + weight}
		return
	}
	*t = append((*t)[max(0, len(*t)-longestAbsence/finest):], stride{moved.inverse(), weight})
}

// missed returns the weight of the earlier looks at a spot's place.
func (t trail) missed(p *spot, corner point) (weight float32) {
	at, size := p.at, p.size
	for i := len(t) - 1; i > 0 && weight < longestAbsence; i-- {
		// From much further away it was too small to find.
		if at, size = t[i].Back.apply(at), size*t[i].Back.zoom(); outside(at, corner) > -size/2 || size < 0.7*p.size {
			break
		}
		weight += t[i-1].Weight
	}
	return weight
}
