"""The loops over bytes that NumPy cannot express. Few files need them, and numba is slow to import."""

from facecore.arrays import Array, kernel


@kernel
def find_rows(data: Array, offset: int, widths: Array, big_endian: bool, starts: Array) -> int:
    """Fill in where each row starts, and return where the last ends (past the data, if they run out).

    `widths` has the bytes of each property's count (0 for a scalar) and of one of its values.
    """
    for row in range(len(starts)):
        starts[row] = offset
        for count_width, value_width in widths:
            if offset + count_width > len(data):
                return len(data) + 1
            length = 0 if count_width else 1
            for byte in range(count_width):
                length = length * 256 + data[offset + (byte if big_endian else count_width - 1 - byte)]
                if length > len(data):
                    return len(data) + 1
            offset += count_width + length * value_width
    return offset


@kernel
def unpack_lzf(packed: Array, data: Array) -> int:
    """Fill `data`, and count the bytes. It stops short at any damage."""
    read = written = 0
    while read < len(packed):
        control = int(packed[read])
        read += 1
        if control < 32:  # bytes as they are
            source, start, length = packed, read, control + 1
            read += length
        else:  # a repeat of earlier output
            length = (control >> 5) + 2
            read += 2 if length == 9 else 1
            if read > len(packed):
                break
            length += int(packed[read - 2]) if length == 9 else 0
            source, start = data, written - 256 * (control & 31) - int(packed[read - 1]) - 1
        if start < 0 or read > len(packed) or written + length > len(data):
            break
        for step in range(length):
            data[written + step] = source[start + step]
        written += length
    return written
