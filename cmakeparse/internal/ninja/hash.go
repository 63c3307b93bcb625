package ninja

import (
	"encoding/binary"
	"math/bits"
)

var le = binary.LittleEndian

// murmur64 is MurmurHash64A with Ninja's seed.
func murmur64(data []byte) uint64 {
	const m = 0xc6a4a7935bd1e995
	h := 0xDECAFBADDECAFBAD ^ uint64(len(data))*m
	for ; len(data) >= 8; data = data[8:] {
		k := le.Uint64(data) * m
		h = (h ^ (k^k>>47)*m) * m
	}
	if len(data) > 0 {
		var tail [8]byte
		copy(tail[:], data)
		h = (h ^ le.Uint64(tail[:])) * m
	}
	h = (h ^ h>>47) * m
	return h ^ h>>47
}

// rapidhash is version 1 of that hash, for input of more than 16 bytes. No compile or link command is shorter.
func rapidhash(data []byte) uint64 {
	if len(data) <= 16 {
		return 0
	}
	secret := [3]uint64{0x2d358dccaa6c78a5, 0x8bb84b93962eacc9, 0x4b33a62ed433d4a3}
	mix := func(a, b uint64) uint64 {
		high, low := bits.Mul64(a, b)
		return high ^ low
	}
	size, rest := uint64(len(data)), data
	seed := uint64(0xbdd89aa982704029)
	seed ^= mix(seed^secret[0], secret[1]) ^ size
	if len(rest) > 48 {
		lanes := [3]uint64{seed, seed, seed}
		for ; len(rest) >= 48; rest = rest[48:] {
			for i := range lanes {
				lanes[i] = mix(le.Uint64(rest[16*i:])^secret[i], le.Uint64(rest[16*i+8:])^lanes[i])
			}
		}
		seed = lanes[0] ^ lanes[1] ^ lanes[2]
	}
	if len(rest) > 16 {
		seed = mix(le.Uint64(rest)^secret[2], le.Uint64(rest[8:])^seed^secret[1])
	}
	if len(rest) > 32 {
		seed = mix(le.Uint64(rest[16:])^secret[2], le.Uint64(rest[24:])^seed)
	}
	high, low := bits.Mul64(le.Uint64(data[size-16:])^secret[1], le.Uint64(data[size-8:])^seed)
	return mix(low^secret[0]^size, high^secret[1])
}
