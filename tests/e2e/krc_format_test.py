"""Reads .krc files by docs/formats/krc.md alone, so that neither the format nor its page can drift."""
import hashlib
import io
import math
import struct
import unittest

from harness import ProgramTest

FRAMES = 800
MOST = 1 << 29


def divide(a, b):
    return abs(a) // b * (1 if a >= 0 else -1)


def single(number):
    return struct.unpack("f", struct.pack("f", number))[0]


class Fields(io.BytesIO):
    def take(self, form):
        return struct.unpack("<" + form, self.read(struct.calcsize("<" + form)))

    def varint(self):
        byte, = self.take("B")
        return byte if byte < 128 else byte - 128 + 128 * self.varint()


def read_joint(fields):
    """Its origin's translation, and the step of each part that has one."""
    flags = fields.varint()
    origin = fields.take("3f") if flags >> 16 & 1 else (0, 0, 0)
    for form in flags >> 12 & 3, flags >> 14 & 3:
        fields.read((0, 4, 8, 16)[form])
    fields.read(12 * (flags >> 17 & 1) + 8 * (flags >> 18 & 1))
    return origin, {part: struct.unpack("<f", b"\0\0" + fields.read(2))[0] for part in range(9) if flags >> part & 1}


def read_rows(fields, samples, count):
    span, phase = 1 << fields.varint(), fields.varint()
    scales = [fields.varint() for _ in range(count)]
    knots = [fields.take(f"{count}h") for _ in range(math.ceil((samples + phase) / span) + 2)]
    channels = [[] for _ in range(count)]
    for sample in range(samples):
        segment, place = divmod(sample + phase, span)
        first, last = (1 - place / span) ** 2 / 2, (place / span) ** 2 / 2
        widths = [[*range(13), 14, 18, 25][knot & 15] for knot in knots[segment]]
        row = int.from_bytes(fields.read((sum(widths) + 7) // 8), "little")
        for at, width in enumerate(widths):
            spline = 0
            for tap, weight in enumerate((first, 1 - first - last, last)):
                spline = single(spline + single(weight * (knots[segment + tap][at] >> 4) * scales[at]))
            row, field = divmod(row, 1 << width)
            channels[at].append(int(spline) + field - (1 << width >> 1))
    fields.take("64x")
    return channels


class RangeCode:
    def __init__(self, fields):
        self.fields, self.range, self.code = fields, 2**32 - 1, int.from_bytes(fields.read(4), "big")

    def decide(self, odds):
        split = (self.range >> 16) * odds
        yes = self.code < split
        self.code, self.range = (self.code, split) if yes else (self.code - split, self.range - split)
        while self.range < 1 << 24:
            self.code, self.range = self.code << 8 | self.fields.take("B")[0], self.range << 8
        return yes

    def number(self, low, high, mean, spread):
        upper, lower = 1 << 44, 0

        def at_least(n):
            nonlocal low, high, upper, lower
            if not low < n <= high:
                return n <= low
            edge = 256 * n - 128 - mean
            x = min(256 * abs(edge) // spread, 65535)
            tail = 2**52 // (512 + x * (256 + x * (128 + x * (43 + 11 * x // 256) // 256) // 256) // 256)
            weight = tail if edge >= 0 else 2**44 - tail
            odds = divide(65536 * (weight - lower), upper - lower) if upper > lower else 32768
            if self.decide(min(max(odds, 64), 65472)):
                low, upper = n, weight
                return True
            high, lower = n - 1, weight
            return False

        above, stride = at_least((mean + 255) >> 8), 1 + spread // 256
        while at_least(low + stride if above else high + 1 - stride) == above:
            stride *= 2
        while low < high:
            at_least(low + (high - low + 1) // 2)
        return low

    def terms(self, earlier):
        distance = lag = 0
        for _ in range(self.number(0, 24, 1280, 512)):
            last, distance = distance, self.number(distance, min(earlier, 96), 256 * distance + 64,
                                                   768 if distance else 256)
            least = min(lag + 1, 16) if distance == last else -1
            lag = self.number(least, 16, 256 * max(least, 0), 96 if distance else 256)
            yield distance, lag, self.number(-1023, 1023, 0, 4096)


def read_packed(fields, samples, count):
    code, channels, spreads, surprise = RangeCode(fields), [], [65536, 65536], [256] * samples
    blocks = math.ceil(samples / 768)
    starts = {max(samples * block // blocks, 2) for block in range(blocks)}

    def change(channel, sample):
        return channel[sample] - channel[sample - 1] if 2 <= sample < samples else 0

    for earlier in range(count):
        channels.append(own := [])
        for i in 0, 1:
            mean = 256 * sum(own)
            own.append(code.number(-MOST, MOST, mean, spreads[i]))
            spreads[i] += divide(256 + abs(256 * own[i] - mean) - spreads[i], 4)
        quick = slow = 1024
        for i in range(2, samples):
            if i in starts:
                terms = list(code.terms(earlier))
            mean = 256 * own[-1] + 4 * sum(weight * change(channels[-1 - far], i - lag) for far, lag, weight in terms)
            usual = (quick + slow) // 2 + 12
            spread = max(usual * (146 + 110 * surprise[i] // 256) // 256 * 170 // 256, 1)
            own.append(code.number(-MOST, MOST, mean, spread))
            miss = abs(256 * own[i] - mean)
            surprise[i] += divide(min(256 * (miss + 64) // (usual + 64), 4096) - surprise[i], 4)
            quick += divide(miss - quick, 4)
            slow += divide(min(miss, 8 * usual) - slow, min(i, 24))
    return channels


class KrcFormatTest(ProgramTest):
    def read(self, layout):
        """The joints, and the channels by joint and part."""
        self.keyreel("compress", "take.bvh", "--layout", layout, "-o", "take.krc")
        file = (self.folder / "take.krc").read_bytes()
        self.assertEqual(file[-8:], hashlib.sha256(file[:-8]).digest()[:8])
        fields = Fields(file[:-8])
        self.assertEqual(fields.read(5), b"\x89KRC\x01")
        fields.read(fields.varint() // 2)
        fields.read(fields.varint())
        self.assertEqual(fields.take("BBd"), (1, layout == "packed", (FRAMES - 1) / 10))
        self.assertEqual([fields.varint() for _ in range(6)], [FRAMES, 10, 1, 0, 19, 0])
        joints = [read_joint(fields) for _ in range(19)]
        places = [(joint, part) for joint, (_, steps) in enumerate(joints) for part in steps]
        if layout == "runtime":
            places.sort(key=lambda place: (place[0] // 16, place[1]))
        channels = (read_packed if layout == "packed" else read_rows)(fields, FRAMES, len(places))
        self.assertEqual(fields.read(), b"")
        return joints, dict(zip(places, channels))

    def test_both_layouts_hold_the_same_numbers_and_they_are_the_motion(self):
        limbs = "".join(f"JOINT J{n}\n{{\nOFFSET 0 9 0\nCHANNELS 2 Zrotation Xrotation\n" for n in range(17))
        rows = "".join(f"{frame % 50} " + " ".join(f"{9 * math.sin(frame / (5 + n % 7) + n):.3f}" for n in range(34)) +
                       "\n" for frame in range(FRAMES))
        self.write("take.bvh", f"HIERARCHY\nROOT Hips\n{{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\n{limbs}"
                   "End Site\n{\nOFFSET 0 9 0\n" + "}\n" * 19 + f"MOTION\nFrames: {FRAMES}\nFrame Time: 0.1\n{rows}")
        joints, channels = self.read("runtime")
        self.assertEqual(self.read("packed"), (joints, channels))
        origin, steps = joints[0]
        for frame, number in enumerate(channels[0, 0]):
            self.assertAlmostEqual(origin[0] + number * steps[0], frame % 50 / 100, delta=0.0001)


if __name__ == "__main__":
    unittest.main()
