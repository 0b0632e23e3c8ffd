// A Lennard-Jones crystal in a periodic box, by velocity Verlet in f64. The
// launches of 50 steps are one batch. At the end the same batch, with the sign
// of its time step changed, takes the atoms back to where they began.
//
//   c++ examples/molecular_dynamics.cpp -Iinclude -Lbuild/lib -lcoral -o md
//   LD_LIBRARY_PATH=build/lib ./md [DEVICE [CELLS_PER_SIDE]]

#include "coral-c/Coral.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

using namespace coral::api;

static constexpr std::string_view shader = R"(
struct Atom { position: vec3<f64>, velocity: vec3<f64> }
struct Force { force: vec3<f64>, potential: f64 }
struct Params { dt: f64, side: f64 }

@group(0) @binding(0) var<storage, read_write> atoms: array<Atom>;
@group(0) @binding(1) var<storage, read_write> forces: array<Force>;
@group(0) @binding(2) var<uniform> p: Params;

@compute @workgroup_size(32)
fn drift(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&atoms) {
        atoms[id.x].velocity += 0.5 * p.dt * forces[id.x].force;
        atoms[id.x].position += p.dt * atoms[id.x].velocity;
    }
}

// Each atom meets the nearest image of every other, within half the box.
@compute @workgroup_size(32)
fn push(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&atoms) { return; }
    let own = atoms[id.x].position;
    let reach = 0.25 * p.side * p.side;
    let edge = 1.0 / (reach * reach * reach);
    let perSide = 1.0 / p.side;
    var sum = Force();
    for (var j = 0u; j < arrayLength(&atoms); j++) {
        var d = own - atoms[j].position;
        d -= p.side * round(d * perSide);
        let r2 = dot(d, d);
        if j != id.x && r2 < reach {
            let s2 = 1.0 / r2;
            let s6 = s2 * s2 * s2;
            sum.force += 24.0 * s2 * s6 * (2.0 * s6 - 1.0) * d;
            sum.potential += 2.0 * (s6 * (s6 - 1.0) - edge * (edge - 1.0));
        }
    }
    forces[id.x] = sum;
    atoms[id.x].velocity += 0.5 * p.dt * sum.force;
}
)";

// In WGSL a vec3<f64> is aligned to 32 bytes.
using Vector = std::array<double, 3>;
struct Atom {
  alignas(32) Vector position;
  alignas(32) Vector velocity;
};
struct Force {
  Vector force;
  double potential;
};
struct Params {
  double dt, side;
};

constexpr double cellSide = 1.6, timeStep = 0.004;
constexpr unsigned stepsPerBatch = 50, replays = 2;

/// A face-centred cubic lattice, warm enough to shake.
static std::vector<Atom> makeCrystal(int cells) {
  constexpr Vector corners[] = {{0, 0, 0}, {0, 1, 1}, {1, 0, 1}, {1, 1, 0}};
  std::mt19937 random(1);
  std::vector<Atom> atoms;
  for (int cell = 0; cell < cells * cells * cells; ++cell)
    for (const Vector &corner : corners) {
      Atom &atom = atoms.emplace_back();
      for (int axis = 0, rest = cell; axis < 3; ++axis, rest /= cells) {
        atom.position[axis] = cellSide * (rest % cells + corner[axis] / 2);
        atom.velocity[axis] = 3 * (std::ldexp(random(), -32) - 0.5);
      }
    }
  return atoms;
}

static void simulate(const Device &device, int cells) {
  const std::vector<Atom> start = makeCrystal(cells);
  std::vector<Atom> atoms(start.size());
  std::vector<Force> forces(start.size());
  Buffer atomBuffer = device.upload(start).value();
  Buffer forceBuffer = device.upload(forces).value();

  Module module = device.compile("md.wgsl", shader).value();
  Launch launches[] = {module.createLaunch("drift").value(),
                       module.createLaunch("push").value()};
  auto setTimeStep = [&](double dt) {
    for (Launch &launch : launches)
      launch.bindValue(0, 2, Params{dt, cells * cellSide}).check();
  };
  for (Launch &launch : launches) {
    launch.setGroups((start.size() + 31) / 32);
    launch.bind(0, 0, atomBuffer).check();
    launch.bind(0, 1, forceBuffer).check();
  }
  auto report = [&](unsigned step) {
    atomBuffer.read(atoms).check();
    forceBuffer.read(forces).check();
    double kinetic = 0, potential = 0;
    for (size_t i = 0; i < atoms.size(); ++i) {
      for (double v : atoms[i].velocity)
        kinetic += v * v / 2 / atoms.size();
      potential += forces[i].potential / atoms.size();
    }
    std::printf("step %3u: kinetic %.3f + potential %.3f = %.3f an atom\n",
                step, kinetic, potential, kinetic + potential);
  };

  // A step of no length finds the first forces.
  setTimeStep(0);
  launches[1].run().check();
  report(0);

  setTimeStep(timeStep);
  Batch batch = device.createBatch().value();
  for (unsigned i = 0; i < 2 * stepsPerBatch; ++i)
    batch.add(launches[i % 2]).check();
  for (unsigned replay = 1; replay <= replays; ++replay) {
    batch.replay().check();
    report(replay * stepsPerBatch);
  }

  setTimeStep(-timeStep);
  for (unsigned i = 0; i < 2 * stepsPerBatch; ++i)
    batch.set(i, launches[i % 2]).check();
  for (unsigned replay = 1; replay <= replays; ++replay)
    device.enqueue(batch).check();
  atomBuffer.read(atoms).check();
  double worst = 0;
  for (size_t i = 0; i < atoms.size(); ++i)
    for (int axis = 0; axis < 3; ++axis)
      worst = std::max(
          worst, std::abs(atoms[i].position[axis] - start[i].position[axis]));
  std::printf("and back again: within %.0e of the start\n", worst);
}

int main(int argc, char **argv) try {
  Device device = Device::open(argc > 1 ? argv[1] : nullptr).value();
  int cells = std::clamp(argc > 2 ? std::atoi(argv[2]) : 6, 2, 100);
  std::printf("%d atoms on %s\n", 4 * cells * cells * cells, device.info().id);
  simulate(device, cells);
} catch (const std::runtime_error &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
