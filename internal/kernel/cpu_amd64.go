package kernel

import "golang.org/x/sys/cpu"

func detect() *instructionSet {
	switch x := cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return nil
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL:
		if !x.HasAVX512BF16 {
			avx512.paired.panels = nil
		}
		return &avx512
	}
	return &avx2
}
