// Diffusion on a periodic square lattice, whose rows are spread over MPI ranks
// with one device each. A device works on its inner rows while the hosts
// exchange the halo. The start is a plane wave, so the result is known exactly.
//
//   mpicxx examples/lattice_mpi.cpp -Iinclude -Lbuild/lib -lcoral -o lattice
//   LD_LIBRARY_PATH=build/lib mpirun -n 2 ./lattice [DRIVER [SIDE]]

#include "coral-c/Coral.hpp"

#include <algorithm>
#include <cmath>
#include <mpi.h>
#include <string>

using namespace coral::api;

static constexpr std::string_view shader = R"(
struct Rows { side: u32, first: u32, stride: u32, rate: f64 }

@group(0) @binding(0) var<storage, read> before: array<f64>;
@group(0) @binding(1) var<storage, read_write> after: array<f64>;
@group(0) @binding(2) var<uniform> p: Rows;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= p.side { return; }
    let row = (p.first + id.y * p.stride) * p.side;
    let i = row + id.x;
    let around = before[row + (id.x + 1u) % p.side] + before[row + (id.x + p.side - 1u) % p.side]
        + before[i - p.side] + before[i + p.side];
    after[i] = before[i] + p.rate * (around - 4.0 * before[i]);
}
)";

struct Rows {
  uint32_t side, first, stride;
  double rate;
};

constexpr double rate = 0.2;
constexpr int steps = 100;

/// The ranks of one machine take turns at the devices of a driver, by default
/// the best one.
static Device openOwnDevice(std::string driver) {
  std::vector<std::string> ids;
  Device::list([&](const CoralDeviceInfo &info) {
    std::string id = info.id, kind = id.substr(0, id.find(':'));
    if (driver.empty())
      driver = kind;
    if (kind == driver)
      ids.push_back(id);
  }).check();
  if (ids.empty())
    return Device::open(driver.c_str()).value();

  MPI_Comm machine;
  int place = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                      &machine);
  MPI_Comm_rank(machine, &place);
  MPI_Comm_free(&machine);
  return Device::open(ids[place % ids.size()].c_str()).value();
}

/// Rows 1 to `rows` are this rank's, and one more at each end is the halo.
/// Gives the greatest difference from the exact result.
static double diffuse(const Device &device, uint32_t side, int rank,
                      int ranks) {
  uint32_t top = side * rank / ranks, rows = side * (rank + 1) / ranks - top;
  const double k = 2 * M_PI / side;
  std::vector<double> start((rows + 2) * size_t(side));
  for (size_t i = 0; i < start.size(); ++i)
    start[i] = std::sin(k * (i % side + 3 * (top + i / side)));

  Buffer before = device.upload(start).value();
  Buffer after = device.allocate(before.size()).value();
  auto sentFirst = device.allocateHost<double>(side).value();
  auto sentLast = device.allocateHost<double>(side).value();
  auto above = device.allocateHost<double>(side).value();
  auto below = device.allocateHost<double>(side).value();
  Launch launch =
      device.compile("lattice.wgsl", shader).value().createLaunch().value();
  auto update = [&](uint32_t first, uint32_t stride, uint32_t count) {
    launch.setGroups((side + 63) / 64, count);
    launch.bind(0, 0, before).check();
    launch.bind(0, 1, after).check();
    launch.bindValue(0, 2, Rows{side, first, stride, rate}).check();
    device.enqueue(launch).check();
  };
  auto exchange = [&](const double *out, double *in, int direction) {
    MPI_Sendrecv(out, side, MPI_DOUBLE, (rank + ranks + direction) % ranks, 0,
                 in, side, MPI_DOUBLE, (rank + ranks - direction) % ranks, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };

  const uint64_t rowBytes = side * sizeof(double);
  for (int step = 0; step < steps; ++step) {
    before.read(sentFirst, rowBytes).check();
    before.read(sentLast, rows * rowBytes).check();
    update(2, 1, rows - 2);
    exchange(sentFirst.data(), below.data(), -1);
    exchange(sentLast.data(), above.data(), +1);
    before.write(above).check();
    before.write(below, (rows + 1) * rowBytes).check();
    update(1, rows - 1, 2);
    std::swap(before, after);
  }

  std::vector<double> end(start.size());
  before.read(end).check();
  double decay =
      std::pow(1 + 2 * rate * (std::cos(k) + std::cos(3 * k) - 2), steps);
  double worst = 0;
  for (size_t i = side; i < end.size() - side; ++i) {
    double error = std::abs(end[i] - decay * start[i]);
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  return worst;
}

int main(int argc, char **argv) try {
  // Enqueued work runs on a thread of Coral's, which never calls MPI.
  int provided = 0, rank = 0, ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int side = argc > 2 ? std::atoi(argv[2]) : 1024;
  if (side < 3 * ranks || side > 32768)
    throw std::runtime_error("SIDE goes from 3 rows a rank to 32768");

  Device device = openOwnDevice(argc > 1 ? argv[1] : "");
  double worst = diffuse(device, side, rank, ranks);
  MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0)
    std::printf(
        "%d steps of %d x %d sites on %d ranks, the first on %s: within "
        "%.0e of the exact result\n",
        steps, side, side, ranks, device.info().id, worst);
  MPI_Finalize();
  return worst < 1e-12 ? 0 : 1;
} catch (const std::runtime_error &error) {
  std::fprintf(stderr, "%s\n", error.what());
  MPI_Abort(MPI_COMM_WORLD, 1);
}
