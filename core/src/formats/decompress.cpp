#include "formats/decompress.hpp"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <new>
#include <span>

#include "bedgram/error.hpp"

namespace bedgram {
namespace {

enum class Decoded { some, to_an_end, damage };

// Takes bytes off the front of `packed`, and fills the front of `room`. It shortens both.
using Decode = std::function<Decoded(std::span<char>& packed, std::span<char>& room)>;

Decoded copy_plain(std::span<char>& packed, std::span<char>& room) {
  const std::size_t count = std::min(packed.size(), room.size());
  std::copy_n(packed.begin(), count, room.begin());
  packed = packed.subspan(count);
  room = room.subspan(count);
  return Decoded::to_an_end;
}

Decode gzip_decoder() {
  constexpr int kGzipOnly = 15 + 16;
  const std::shared_ptr<z_stream> stream(new z_stream{}, [](z_stream* own) {
    inflateEnd(own);
    delete own;
  });
  if (inflateInit2(stream.get(), kGzipOnly) != Z_OK) throw std::bad_alloc();
  return [stream](std::span<char>& packed, std::span<char>& room) {
    stream->next_in = reinterpret_cast<Bytef*>(packed.data());
    stream->avail_in = static_cast<uInt>(packed.size());
    stream->next_out = reinterpret_cast<Bytef*>(room.data());
    stream->avail_out = static_cast<uInt>(room.size());
    const int status = inflate(stream.get(), Z_NO_FLUSH);
    packed = packed.last(stream->avail_in);
    room = room.last(stream->avail_out);
    if (status != Z_STREAM_END) return status == Z_OK ? Decoded::some : Decoded::damage;
    inflateReset(stream.get());  // another member may follow
    return Decoded::to_an_end;
  };
}

Decode zstd_decoder() {
  const std::shared_ptr<ZSTD_DCtx> stream(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!stream) throw std::bad_alloc();
  return [stream](std::span<char>& packed, std::span<char>& room) {
    ZSTD_inBuffer input{packed.data(), packed.size(), 0};
    ZSTD_outBuffer output{room.data(), room.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream.get(), &output, &input);
    packed = packed.subspan(input.pos);
    room = room.subspan(output.pos);
    if (ZSTD_isError(status) != 0 || input.pos + output.pos == 0) return Decoded::damage;
    return status == 0 ? Decoded::to_an_end : Decoded::some;
  };
}

class Decompressor {
 public:
  explicit Decompressor(const std::string& path) : path_(path), bytes_(open_bytes(path)) {
    refill();
    const std::string_view start(packed_.data(), packed_.size());
    if (start.starts_with("\x1F\x8B")) decode_ = gzip_decoder();
    if (start.starts_with("\x28\xB5\x2F\xFD")) decode_ = zstd_decoder();
  }

  std::size_t read(std::span<char> target) {
    std::span<char> room = target;
    while (!room.empty()) {
      if (packed_.empty()) refill();
      if (packed_.empty() && state_ == Decoded::to_an_end) break;
      state_ = decode_(packed_, room);
      if (state_ == Decoded::damage) {
        throw Error(Fault::input, "Cannot read " + path_ + ": it is damaged or cut short.");
      }
    }
    return target.size() - room.size();
  }

 private:
  void refill() { packed_ = {buffer_.data(), bytes_(buffer_.data(), buffer_.size())}; }

  std::string path_;
  ByteStream bytes_;
  std::string buffer_ = std::string(std::size_t{1} << 16, '\0');
  std::span<char> packed_;  // what is left in it
  Decode decode_ = copy_plain;
  Decoded state_ = Decoded::to_an_end;
};

}  // namespace

ByteStream open_decompressed(const std::string& path) {
  return [file = std::make_shared<Decompressor>(path)](char* target, std::size_t count) {
    return file->read({target, count});
  };
}

}  // namespace bedgram
