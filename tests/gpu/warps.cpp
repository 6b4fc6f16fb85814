/*
 * An Oclgrind plugin that counts what a launch's memory accesses would cost on a GPU with warps of
 * 32 items, sectors of 32 bytes and 32 banks of 4 bytes. It sees every access, vloadn and vstoren
 * included. Each launch adds a line of JSON to the file that WARPS_REPORT names.
 *
 * Oclgrind runs items one after another. So a request is pieced together from the accesses that a
 * warp's items make at one instruction, for the nth time since the last barrier.
 *
 * It also counts LLVM's instructions, as a GPU would run them. One on a vector counts once for each
 * element, and a store once for each 4 bytes. A warp runs an instruction as often as its busiest
 * item does between two barriers, and that is counted for all 32 items, idle or not.
 */
#include <oclgrind/Context.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/WorkItem.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

namespace
{

constexpr size_t WARP = 32;
constexpr size_t SECTOR_BYTES = 32;
constexpr size_t BANKS = 32;
constexpr size_t BANK_BYTES = 4;

struct Access {
    size_t address, size;
};

using Request = std::vector<Access>;

/* What one warp has done at one instruction. */
struct Site {
    bool is_local = false;
    std::array<size_t, WARP> visits{};
    std::vector<Request> requests;
};

/* How much each of a warp's items has run of one instruction. */
using Runs = std::array<unsigned, WARP>;

struct Counts {
    size_t instructions;
    size_t groups, barriers;
    size_t loaded, stored, table; /* bytes: the last from buffers that hold weights or chords */
    size_t sectors, least_sectors;
    size_t bank_cycles, least_bank_cycles;
    size_t accesses, requests;
};

/* The pieces of `size` bytes that a request touches. */
std::set<size_t> pieces(const Request &request, size_t size)
{
    std::set<size_t> touched;
    for (const Access &access : request) {
        for (size_t i = access.address / size; i * size < access.address + access.size; i++)
            touched.insert(i);
    }
    return touched;
}

size_t divide_up(size_t count, size_t size)
{
    return (count + size - 1) / size;
}

class Warps : public oclgrind::Plugin
{
  public:
    using Plugin::memoryLoad;
    using Plugin::memoryStore;
    using Plugin::Plugin;

    bool isThreadSafe() const override
    {
        return false;
    }

    void memoryLoad(const oclgrind::Memory *memory, const oclgrind::WorkItem *item, size_t address,
                    size_t size) override
    {
        note(memory, item, {address, size}, counts.loaded);
    }

    void memoryStore(const oclgrind::Memory *memory, const oclgrind::WorkItem *item, size_t address,
                     size_t size, const uint8_t *) override
    {
        note(memory, item, {address, size}, counts.stored);
        runs_of(item, item->getCurrentInstruction()) += divide_up(size, BANK_BYTES) - 1;
    }

    void instructionExecuted(const oclgrind::WorkItem *item, const llvm::Instruction *instruction,
                             const oclgrind::TypedValue &result) override
    {
        runs_of(item, instruction) += std::max(result.num, 1U);
    }

    void workGroupBarrier(const oclgrind::WorkGroup *, uint32_t) override
    {
        counts.barriers++;
        settle();
    }

    void workGroupComplete(const oclgrind::WorkGroup *) override
    {
        counts.groups++;
        settle();
    }

    void kernelEnd(const oclgrind::KernelInvocation *) override
    {
        const char *path = getenv("WARPS_REPORT");
        std::ofstream(path ? path : "/dev/stderr", std::ios::app)
            << "{\"groups\": " << counts.groups << ", \"barriers\": " << counts.barriers
            << ", \"loaded\": " << counts.loaded << ", \"stored\": " << counts.stored
            << ", \"table\": " << counts.table << ", \"sectors\": " << counts.sectors
            << ", \"least_sectors\": " << counts.least_sectors
            << ", \"bank_cycles\": " << counts.bank_cycles
            << ", \"least_bank_cycles\": " << counts.least_bank_cycles
            << ", \"accesses\": " << counts.accesses << ", \"requests\": " << counts.requests
            << ", \"instructions\": " << counts.instructions << "}\n";
        counts = {};
    }

  private:
    Counts counts{};
    std::map<std::pair<const llvm::Instruction *, size_t>, Site> sites;
    std::map<size_t, std::unordered_map<const llvm::Instruction *, Runs>> warps;

    unsigned &runs_of(const oclgrind::WorkItem *item, const llvm::Instruction *instruction)
    {
        const size_t id = item->getLocalID().x;
        return warps[id / WARP][instruction][id % WARP];
    }

    void note(const oclgrind::Memory *memory, const oclgrind::WorkItem *item, Access access,
              size_t &global_bytes)
    {
        const unsigned space = memory->getAddressSpace();
        if (space == oclgrind::AddrSpacePrivate)
            return;
        const bool is_local = space == oclgrind::AddrSpaceLocal;
        if (!is_local && memory->getBuffer(access.address)->flags & CL_MEM_COPY_HOST_PTR) {
            counts.table += access.size;
            return;
        }
        global_bytes += is_local ? 0 : access.size;
        const size_t id = item->getLocalID().x;
        Site &site = sites[{item->getCurrentInstruction(), id / WARP}];
        const size_t visit = site.visits[id % WARP]++;
        site.is_local = is_local;
        site.requests.resize(std::max(site.requests.size(), visit + 1));
        site.requests[visit].push_back(access);
    }

    void count_banks(const Request &request)
    {
        const std::set<size_t> words = pieces(request, BANK_BYTES);
        std::array<size_t, BANKS> in_bank{};
        for (const size_t word : words)
            in_bank[word % BANKS]++;
        counts.bank_cycles += *std::max_element(in_bank.begin(), in_bank.end());
        counts.least_bank_cycles += divide_up(words.size(), BANKS);
    }

    void count_sectors(const Request &request)
    {
        const size_t size = request[0].size;
        counts.sectors += pieces(request, SECTOR_BYTES).size();
        counts.least_sectors += divide_up(pieces(request, size).size() * size, SECTOR_BYTES);
    }

    void settle()
    {
        for (const auto &entry : sites) {
            for (const Request &request : entry.second.requests) {
                entry.second.is_local ? count_banks(request) : count_sectors(request);
                counts.accesses += request.size();
                counts.requests++;
            }
        }
        sites.clear();
        for (const auto &warp : warps) {
            for (const auto &[instruction, runs] : warp.second)
                counts.instructions += WARP * *std::max_element(runs.begin(), runs.end());
        }
        warps.clear();
    }
};

std::map<oclgrind::Context *, std::unique_ptr<Warps>> plugins;

} // namespace

extern "C" void initializePlugins(oclgrind::Context *context)
{
    plugins[context] = std::make_unique<Warps>(context);
    context->registerPlugin(plugins[context].get());
}

extern "C" void releasePlugins(oclgrind::Context *context)
{
    context->unregisterPlugin(plugins[context].get());
    plugins.erase(context);
}
