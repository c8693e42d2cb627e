// A run on a thread of its own, which `_running.py` drives without ever waiting in here. Unlike a BackgroundRun, it can
// be abandoned.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <future>
#include <thread>
#include <tuple>
#include <utility>

#include "distributary/pipeline.h"
#include "engine/io/pipe_ends.h"
#include "graphs/python/bindings.h"
#include "graphs/python/mailbox.h"
#include "graphs/python/table.h"
#include "graphs/summary_json.h"

namespace distributary::python {
namespace {

using namespace std::chrono_literals;
using RunClock = std::chrono::steady_clock;

class PolledRun {
 public:
  // An input is a path, a pair of content and name, or a Pipe. `reports` are the kinds of letter that are wanted.
  PolledRun(const Pipeline& pipeline, const nb::tuple& inputs, const std::optional<nb::bytes>& output,
            const nb::set& reports, size_t threads, bool reload, const std::optional<std::string>& load_id)
      : shared_(std::make_unique<Shared>()) {
    shared_->inputs = inputs;
    RunRequest request{.output = {.stdout_by_default = true, .reload = reload, .load_id = load_id},
                       .controls = {.threads = threads, .cancelled = &shared_->cancelled}};
    for (const nb::handle input : inputs) request.inputs.push_back(input_from(input));
    if (output) request.output.path = from_bytes(*output);
    shared_->listen(request, reports);
    std::packaged_task<void()> task(
        [pipeline, asked = std::move(request), &run = *shared_] { pipeline.run(asked, run.summary); });
    shared_->outcome = task.get_future();
    shared_->thread = std::thread([&run = *shared_, work = std::move(task)]() mutable {
      work();
      run.mailbox.post({"end"}, any_number);
    });
  }
  PolledRun(const PolledRun&) = delete;
  PolledRun& operator=(const PolledRun&) = delete;
  ~PolledRun() {
    stop();
    // A thread that is stuck, or that stayed in the parent process, has a claim on it for ever.
    if (shared_->thread.joinable()) std::ignore = shared_.release();  // NOLINT(bugprone-unused-return-value)
  }

  [[nodiscard]] int descriptor() const { return shared_->mailbox.descriptor(); }

  nb::object take() {
    if (getpid() != process_) {
      throw Error::configuration({"this run was started before the process forked", "start it in the child process"});
    }
    const std::optional<Letter> letter = shared_->mailbox.take();
    if (!letter) return nb::none();
    const nb::object item = letter->rows      ? nb::cast(PythonTable{letter->rows})
                            : letter->problem ? to_python(*letter->problem)
                                              : nb::none();
    return nb::make_tuple(letter->kind, to_bytes(letter->text), item);
  }

  // These two are for after the letter `end`.
  void raise_failure() const { shared_->outcome.get(); }
  [[nodiscard]] nb::bytes summary() const { return to_bytes(shared_->describe(shared_->summary).dump()); }

  // A run that cannot write, as its reader has stalled, is left to end by itself.
  void stop() {
    if (getpid() != process_ || shared_->cancelled.exchange(true)) return;
    shared_->mailbox.close();
    const nb::gil_scoped_release released;
    if (shared_->outcome.wait_for(grace) == std::future_status::ready) shared_->thread.join();
  }

 private:
  static constexpr auto grace = 2s;
  static constexpr auto progress_interval = 100ms;
  static constexpr uint64_t any_number = UINT32_MAX;

  struct Shared {
    nb::object inputs;  // Keeps the bytes of Memory inputs alive.
    RunClock::time_point start = RunClock::now();
    std::atomic<bool> cancelled = false;
    Mailbox mailbox;
    Summary summary;
    std::shared_future<void> outcome;
    std::thread thread;

    [[nodiscard]] Json describe(const Summary& counts) const {
      return summary_with_state(counts, RunClock::now() - start);
    }

    void send(Letter letter, uint64_t unhandled) {
      if (!mailbox.post(std::move(letter), unhandled)) throw Error::data({"the run was interrupted", "run it again"});
    }

    // Data may run one letter ahead of its reader. Callbacks may not, so that one that raises prevents the commit.
    void listen(RunRequest& request, const nb::set& reports) {
      request.controls.warn = [this](const Problem& problem) {
        mailbox.post({.kind = "warning", .problem = problem}, 1);
      };
      if (reports.contains("progress")) {
        request.controls.progress = [this, due = start](const Summary& counts) mutable {
          if (RunClock::now() < due) return;
          Json json = describe(counts);
          json.set("total_input_bytes", counts.total_input_bytes ? Json(*counts.total_input_bytes) : Json());
          send({"progress", json.dump()}, 0);
          due = RunClock::now() + progress_interval;
        };
      }
      OutputRequest& output = request.output;
      if (reports.contains("state"))
        output.on_state = [this](std::string_view value) { send({"state", std::string(value)}, 0); };
      if (reports.contains("messages"))
        output.on_messages = [this](std::string_view lines) { send({"messages", std::string(lines)}, 1); };
      const auto send_rows = [this](const std::string& stream, std::shared_ptr<const ArrowTable> rows) {
        send({"rows", stream, std::move(rows)}, 1);
      };
      if (reports.contains("batches")) output.on_batch = send_rows;
      if (reports.contains("tables")) output.on_table = send_rows;
    }
  };

  static InputItem input_from(nb::handle input) {
    if (nb::isinstance<Pipe>(input)) return nb::cast<Pipe>(input);
    if (nb::isinstance<nb::bytes>(input)) return from_bytes(nb::cast<nb::bytes>(input));
    const auto content = nb::cast<nb::bytes>(input[0]);
    return Memory{{content.c_str(), content.size()}, from_bytes(nb::cast<nb::bytes>(input[1]))};
  }

  std::unique_ptr<Shared> shared_;
  pid_t process_ = getpid();
};

// Returns how many bytes after `start` the pipe had room for, or nothing once the run has ended.
std::optional<size_t> offer_to_pipe(const Pipe& pipe, const nb::bytes& bytes, size_t start) {
  return pipe.ends().send(std::string_view(bytes.c_str(), bytes.size()).substr(start), MSG_DONTWAIT);
}

}  // namespace

void bind_run(nb::module_& module) {
  nb::class_<Pipe>(module, "Pipe")
      .def("__init__", [](Pipe* pipe, const nb::bytes& name) { new (pipe) Pipe(from_bytes(name)); })
      .def("fileno", [](const Pipe& pipe) { return pipe.ends().writing.descriptor(); })
      .def("offer", offer_to_pipe)
      .def("close", &Pipe::close);
  nb::class_<PolledRun>(module, "Run", nb::is_weak_referenceable())
      .def(nb::init<const Pipeline&, const nb::tuple&, const std::optional<nb::bytes>&, const nb::set&, size_t, bool,
                    const std::optional<std::string>&>(),
           nb::arg("pipeline"), nb::arg("inputs"), nb::arg("output").none(), nb::arg("reports"), nb::arg("threads"),
           nb::arg("reload"), nb::arg("load_id").none())
      .def("fileno", &PolledRun::descriptor)
      .def("take", &PolledRun::take)
      .def("raise_failure", &PolledRun::raise_failure)
      .def("summary", &PolledRun::summary)
      .def("stop", &PolledRun::stop);
}

}  // namespace distributary::python
