// Cooperative groups: the block, tiles of a wave, the active lanes, and the grid.
#pragma once

namespace cooperative_groups {

class thread_block {
public:
    static void sync(HIP_RS_LINE) { hip_rs::sync_block(line); }
    static unsigned thread_rank() { return hip_rs::thread_rank(); }
    static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    static unsigned num_threads() { return size(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 group_dim() { return blockDim; }
    static dim3 dim_threads() { return blockDim; }
    static bool is_valid() { return true; }
};

class grid_group {
public:
    static void sync(HIP_RS_LINE) { hip_rs::sync_grid(line); }
    static unsigned block_rank() {
        return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static unsigned num_blocks() { return gridDim.x * gridDim.y * gridDim.z; }
    static unsigned thread_rank() {
        return block_rank() * thread_block::size() + thread_block::thread_rank();
    }
    static unsigned size() { return num_blocks() * thread_block::size(); }
    static unsigned num_threads() { return size(); }
    static dim3 group_dim() { return gridDim; }
    static bool is_valid() { return hip_rs::is_cooperative(); }
};

// Some lanes of one wave, ranked from 0.
class coalesced_group {
    typedef hip_rs::u64 u64;

    unsigned lane_of(unsigned rank) const {
        u64 rest = lanes;
        while (rank--) rest &= rest - 1;
        return __ffsll((long long)rest) - 1;
    }

    // Moves each lane's bit to its rank's place.
    u64 by_rank(u64 by_lane) const {
        u64 result = 0, bit = 1;
        for (u64 rest = lanes; rest; rest &= rest - 1, bit <<= 1)
            if (by_lane & rest & -rest) result |= bit;
        return result;
    }

protected:
    u64 lanes;

public:
    explicit coalesced_group(u64 lanes) : lanes(lanes) {}

    void sync(HIP_RS_LINE) const { hip_rs::vote(lanes, true, line); }
    unsigned thread_rank() const { return __popcll(lanes & __lanemask_lt()); }
    unsigned size() const { return __popcll(lanes); }
    unsigned num_threads() const { return size(); }
    static bool is_valid() { return true; }

    template <class T> T shfl(T value, unsigned rank, HIP_RS_LINE) const {
        return hip_rs::read_lane(lanes, value, lane_of(rank % size()), line);
    }
    template <class T> T shfl_up(T value, unsigned delta, HIP_RS_LINE) const {
        return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0), line);
    }
    template <class T> T shfl_down(T value, unsigned delta, HIP_RS_LINE) const {
        return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0), line);
    }
    u64 ballot(int yes, HIP_RS_LINE) const { return by_rank(hip_rs::vote(lanes, yes, line)); }
    int any(int yes, HIP_RS_LINE) const { return hip_rs::vote(lanes, yes, line) != 0; }
    int all(int yes, HIP_RS_LINE) const { return hip_rs::vote(lanes, !yes, line) == 0; }
    template <class T> u64 match_any(T value, HIP_RS_LINE) const {
        return by_rank(hip_rs::lanes_with(lanes, value, line));
    }
    template <class T> u64 match_all(T value, int& are_equal, HIP_RS_LINE) const {
        const u64 equal = hip_rs::lanes_with(lanes, value, line);
        are_equal = equal == lanes;
        return are_equal ? by_rank(equal) : 0;
    }

    friend class thread_group;
};

namespace detail {

inline hip_rs::u64 tile_lanes(unsigned size) {
    assert(size > 0 && !(size & (size - 1)) && size <= (unsigned)warpSize);
    return ~0ull >> (64 - size) << (__lane_id() & -size);
}

}

template <unsigned Size, class Parent = void> class thread_block_tile : public coalesced_group {
    static_assert(Size && !(Size & (Size - 1)) && Size <= 64, "a tile's size is a power of two, at most 64");
    unsigned rank_in_parent, count_in_parent;

public:
    thread_block_tile(unsigned rank, unsigned count)
        : coalesced_group(detail::tile_lanes(Size)), rank_in_parent(rank), count_in_parent(count) {}
    template <class Other>
    thread_block_tile(const thread_block_tile<Size, Other>& tile)
        : thread_block_tile(tile.meta_group_rank(), tile.meta_group_size()) {}

    static constexpr unsigned size() { return Size; }
    static constexpr unsigned num_threads() { return Size; }
    unsigned meta_group_rank() const { return rank_in_parent; }
    unsigned meta_group_size() const { return count_in_parent; }

    template <class T> T shfl_xor(T value, unsigned bits, HIP_RS_LINE) const {
        return shfl(value, thread_rank() ^ bits, line);
    }
};

// Any of the groups above, chosen at run time.
class thread_group {
    enum { wave, block, grid } level;
    coalesced_group lanes{0};

public:
    thread_group(coalesced_group lanes) : level(wave), lanes(lanes) {}
    thread_group(thread_block) : level(block) {}
    thread_group(grid_group) : level(grid) {}

    void sync(HIP_RS_LINE) const {
        level == wave ? lanes.sync(line) : level == block ? thread_block::sync(line) : grid_group::sync(line);
    }
    unsigned thread_rank() const {
        return level == wave    ? lanes.thread_rank()
               : level == block ? thread_block::thread_rank()
                                : grid_group::thread_rank();
    }
    unsigned size() const {
        return level == wave ? lanes.size() : level == block ? thread_block::size() : grid_group::size();
    }
    unsigned num_threads() const { return size(); }
    bool is_valid() const { return level != grid || grid_group::is_valid(); }
};

inline thread_block this_thread_block() { return {}; }
inline grid_group this_grid() { return {}; }
inline coalesced_group coalesced_threads(HIP_RS_LINE) { return coalesced_group(hip_rs::vote(hip_rs::active_lanes, true, line)); }

template <unsigned Size, class Parent>
inline thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
    return {parent.thread_rank() / Size, (parent.size() + Size - 1) / Size};
}
inline thread_group tiled_partition(const thread_block&, unsigned size) {
    return coalesced_group(detail::tile_lanes(size));
}

template <class Group> inline void sync(const Group& group, HIP_RS_LINE) { group.sync(line); }
template <class Group> inline unsigned thread_rank(const Group& group) { return group.thread_rank(); }
template <class Group> inline unsigned group_size(const Group& group) { return group.size(); }

}
