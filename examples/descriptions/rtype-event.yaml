extends: rtype
doc: R-Type in the framing of the real programs, as a start for one of your own.
endian: le

udp:
  - {id: code, type: u1}
  - {id: size, type: s4}
  - {id: block_size, type: s4, valid: {min: 1, max: 999}}
  - &body {id: body, type: strz, encoding: any, size: block_size, process: lz4, unpacked_size: size}
  - &crc1 {id: block_crc, type: u4, checksum: crc32, of: body}
  - &crc2 {id: block_size_crc, type: u4, checksum: crc32, of: block_size}
  - &crc3 {id: size_crc, type: u4, checksum: crc32, of: size}
  - &crc4 {id: code_crc, type: u4, checksum: crc32, of: code}

tcp:
  - {id: header_code, type: u1, same_as: code}
  - {id: padding, type: padding, size: 3}
  - {id: length, type: u4, counts: rest}
  - {id: code, type: u1}
  - {id: size, type: s4}
  - {id: block_size, type: s4}
  - *body
  - *crc1
  - *crc2
  - *crc3
  - *crc4
