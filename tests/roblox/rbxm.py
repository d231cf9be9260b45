"""Binary Roblox models, for the fake SerializationService. It shares no code with Keyreel's reader or writer.

An instance is {"class", "id", "properties", "attributes", "children"}, a reference is {"ref": ID}, and a CFrame is its
position and then its rows.
"""
import itertools
import struct

HEAD = b"<roblox!\x89\xff\r\n\x1a\n\0\0"
IDENTITY = [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1]
STRING, BOOL, FLOAT, CFRAME, ENUM, REFERENCE = 0x01, 0x02, 0x04, 0x10, 0x12, 0x13
TYPES = {"Name": (STRING, ""), "Source": (STRING, ""), "AttributesSerialize": (STRING, ""), "Value": (STRING, ""),
         "Loop": (BOOL, True), "Time": (FLOAT, 0), "Weight": (FLOAT, 1), "Priority": (ENUM, 2),
         "EasingStyle": (ENUM, 0), "EasingDirection": (ENUM, 0), "Part0": (REFERENCE, None), "Part1": (REFERENCE, None),
         "CFrame": (CFRAME, IDENTITY), "C0": (CFRAME, IDENTITY), "C1": (CFRAME, IDENTITY),
         "AuthoredHipHeight": (FLOAT, 2)}


def to_bytes(text):
    return text.encode("utf-8", "surrogateescape")


def to_text(data):
    return data.decode("utf-8", "surrogateescape")


def string(text):
    return struct.pack("<I", len(to_bytes(text))) + to_bytes(text)


def planes(words):
    packed = struct.pack(f">{len(words)}I", *words)
    return b"".join(packed[plane::4] for plane in range(4))


def floats(values):
    words = struct.unpack(f"<{len(values)}I", struct.pack(f"<{len(values)}f", *values))
    return planes([(word << 1 | word >> 31) & 0xFFFFFFFF for word in words])


def references(numbers):
    steps = [after - before for before, after in zip([0, *numbers], numbers)]
    return planes([2 * step if step >= 0 else -2 * step - 1 for step in steps])


def column(kind, values, numbers):
    if kind == CFRAME:
        return b"".join([b"\0" + struct.pack("<9f", *value[3:]) for value in values] +
                        [floats([value[axis] for value in values]) for axis in range(3)])
    if kind == REFERENCE:
        return references([numbers.get(value["ref"], -1) if value else -1 for value in values])
    return {STRING: lambda texts: b"".join(map(string, texts)), BOOL: bytes, FLOAT: floats, ENUM: planes}[kind](values)


def write(trees):
    """Gives a file with uncompressed chunks. Attributes must be strings."""
    classes, numbers, children, parents = {}, {}, [], []

    def collect(tree, parent):
        number = numbers[tree.get("id") or id(tree)] = len(numbers)
        properties = dict(tree["properties"])
        if attributes := dict(tree["attributes"]):
            properties["AttributesSerialize"] = to_text(struct.pack("<I", len(attributes)) + b"".join(
                string(name) + b"\2" + string(value) for name, value in attributes.items()))
        classes.setdefault(tree["class"], {})[number] = properties
        for child in tree["children"]:
            collect(child, number)
        children.append(number)
        parents.append(parent)

    for tree in trees:
        collect(tree, -1)
    chunks = [(b"INST", struct.pack("<I", index) + string(name) + struct.pack("<BI", 0, len(members)) +
               references(list(members))) for index, (name, members) in enumerate(classes.items())]
    for index, members in enumerate(classes.values()):
        for name in sorted(set().union(*members.values())):
            kind, default = TYPES[name]
            values = [properties.get(name, default) for properties in members.values()]
            chunks.append((b"PROP", struct.pack("<I", index) + string(name) + bytes([kind]) +
                           column(kind, values, numbers)))
    chunks.append((b"PRNT", struct.pack("<BI", 0, len(children)) + references(children) + references(parents)))
    chunks.append((b"END\0", b"</roblox>"))
    return HEAD + struct.pack("<IIQ", len(classes), len(numbers), 0) + b"".join(
        tag + struct.pack("<III", 0, len(body), 0) + body for tag, body in chunks)


class Reader:
    def __init__(self, data):
        self.data, self.at = data, 0

    def take(self, size):
        self.at += size
        assert self.at <= len(self.data), "the file is cut short"
        return self.data[self.at - size:self.at]

    def number(self, layout="<I"):
        return struct.unpack(layout, self.take(struct.calcsize(layout)))[0]

    def string(self):
        return to_text(self.take(self.number()))

    def words(self, count):
        packed = bytearray(4 * count)
        for plane in range(4):
            packed[plane::4] = self.take(count)
        return struct.unpack(f">{count}I", packed)

    def floats(self, count):
        words = [word >> 1 | (word & 1) << 31 for word in self.words(count)]
        return struct.unpack(f"<{count}f", struct.pack(f"<{count}I", *words))

    def references(self, count):
        return list(itertools.accumulate(-(word + 1) // 2 if word & 1 else word // 2 for word in self.words(count)))

    def rows(self):
        return {0: lambda: struct.unpack("<9f", self.take(36)), 2: lambda: IDENTITY[3:]}[self.number("B")]()

    def column(self, count):
        kind = self.number("B")
        if kind == CFRAME:
            rows = [self.rows() for _ in range(count)]
            return [[x, y, z, *it] for it, x, y, z in zip(rows, *[self.floats(count) for _ in range(3)])]
        return {STRING: lambda: [self.string() for _ in range(count)], BOOL: lambda: map(bool, self.take(count)),
                FLOAT: lambda: self.floats(count), ENUM: lambda: self.words(count)}[kind]()

    def lz4_length(self, length):
        more = length == 15
        while more:
            length += (byte := self.number("B"))
            more = byte == 255
        return length

    def lz4(self):
        out = bytearray()
        while True:
            token = self.number("B")
            out += self.take(self.lz4_length(token >> 4))
            if self.at == len(self.data):
                return bytes(out)
            distance = self.number("<H")
            length = self.lz4_length(token & 15) + 4
            start = len(out) - distance
            out += (out[start:start + length] * (length // distance + 1))[:length]


def read(data):
    """Gives the instances of a file whose chunks are uncompressed or LZ4."""
    file, classes, instances, top = Reader(data), {}, {}, []
    assert file.take(32).startswith(HEAD), "it is no binary model"
    while (tag := file.take(4)) != b"END\0":
        stored, plain, _ = file.number(), file.number(), file.number()
        chunk = Reader(Reader(file.take(stored)).lz4() if stored else file.take(plain))
        if tag == b"INST":
            index, name, _ = chunk.number(), chunk.string(), chunk.take(1)
            classes[index] = chunk.references(chunk.number())
            instances.update({number: {"class": name, "properties": {}, "attributes": {}, "children": []}
                              for number in classes[index]})
        elif tag == b"PROP":
            members, name = classes[chunk.number()], chunk.string()
            for number, value in zip(members, chunk.column(len(members))):
                if name != "AttributesSerialize":
                    instances[number]["properties"][name] = value
                elif value:
                    blob = Reader(to_bytes(value))
                    entries = [(blob.string(), blob.take(1), blob.string()) for _ in range(blob.number())]
                    instances[number]["attributes"] = {key: text for key, _, text in entries}
        elif tag == b"PRNT":
            _, count = chunk.take(1), chunk.number()
            for child, parent in zip(chunk.references(count), chunk.references(count)):
                (top if parent == -1 else instances[parent]["children"]).append(instances[child])
    return top
