// An MPI program: each rank sends every rank data that depends on both, and checks what it gets.
//
// Open MPI is a peer that is unpacked, not installed, so its library is opened at run time.

#include <dlfcn.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

void* Symbol(const char* name) {
  static void* const library = dlopen("libmpi.so.40", RTLD_NOW | RTLD_GLOBAL);
  void* const symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol != nullptr) return symbol;
  std::fprintf(stderr, "%s\n", dlerror());
  std::exit(2);
}

// MPI ends the job itself when a call fails.
template <typename... Arguments>
void Call(const char* name, Arguments... arguments) {
  reinterpret_cast<int (*)(Arguments...)>(Symbol(name))(arguments...);
}

uint32_t WordFor(size_t from, size_t to, size_t count, size_t place) {
  return static_cast<uint32_t>(((from * 64 + to) * 1'000'003 + count) * 2'654'435'761U + place);
}

// Returns how many words were wrong.
size_t Exchange(size_t rank, size_t ranks, size_t count) {
  std::vector<uint32_t> sent(ranks * count);
  std::vector<uint32_t> received(ranks * count);
  for (size_t index = 0; index < sent.size(); ++index)
    sent[index] = WordFor(rank, index / count, count, index % count);
  void* const word = Symbol("ompi_mpi_uint32_t");
  Call("MPI_Alltoall", sent.data(), static_cast<int>(count), word, received.data(),
       static_cast<int>(count), word, Symbol("ompi_mpi_comm_world"));
  size_t wrong = 0;
  for (size_t index = 0; index < received.size(); ++index)
    wrong += received[index] != WordFor(index / count, rank, count, index % count) ? 1U : 0U;
  return wrong;
}

}  // namespace

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  Call("MPI_Init", &argc, &argv);
  Call("MPI_Comm_rank", Symbol("ompi_mpi_comm_world"), &rank);
  Call("MPI_Comm_size", Symbol("ompi_mpi_comm_world"), &ranks);
  size_t wrong = 0;
  // From what UCX sends inline to what it moves by RDMA.
  for (size_t count = 1; count <= size_t{1} << 18; count *= 8)
    wrong += Exchange(static_cast<size_t>(rank), static_cast<size_t>(ranks), count);
  std::printf("rank %d of %d: %zu words were wrong\n", rank, ranks, wrong);
  Call("MPI_Finalize");
  return wrong == 0 ? 0 : 1;
}
