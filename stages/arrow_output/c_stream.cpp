#include "stages/arrow_output/c_stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <new>
#include <string>
#include <utility>

#include "distributary/arrow_abi.h"

namespace distributary::arrow_output {
namespace {

std::string format_of(const ColumnType& type) {
  using Base = ColumnType::Base;
  switch (type.base) {
    case Base::boolean:
      return "b";
    case Base::integer:
      return type.size == 64 ? "l" : type.size == 32 ? "i" : type.size == 16 ? "s" : "c";
    case Base::number:
      return type.size == 64 ? "g" : "f";
    case Base::decimal:
      return fmt::format("d:{},{}", type.size, type.scale);
    case Base::timestamp:
      return "tsu:UTC";
    case Base::date:
      return "tdD";
    default:
      return "u";
  }
}

// The memory behind an exported struct and its children. A consumer may move a child out and release it on its own,
// on any thread, so this lasts until all of them have been released.
template <class Struct, class Contents>
class Family {
 public:
  Family(size_t children, Contents the_contents)
      : contents(std::move(the_contents)), children_(children), unreleased_(children + 1) {
    pointers_.reserve(children);
    for (Struct& child : children_) pointers_.push_back(&child);
  }

  Struct& child(size_t at) { return children_[at]; }

  static void hand_over(std::unique_ptr<Family> family, Struct& parent) {
    for (Struct& child : family->children_) {
      child.release = &release;
      child.private_data = family.get();
    }
    parent.n_children = std::ssize(family->children_);
    parent.children = family->pointers_.data();
    parent.release = &release;
    parent.private_data = family.release();
  }

  Contents contents;

 private:
  static void release(Struct* member) {
    for (Struct* child : std::span(member->children, static_cast<size_t>(member->n_children))) {
      if (child->release != nullptr) child->release(child);
    }
    auto* family = static_cast<Family*>(member->private_data);
    member->release = nullptr;
    if (--family->unreleased_ == 0) delete family;
  }

  std::vector<Struct> children_;
  std::vector<Struct*> pointers_;
  std::atomic<size_t> unreleased_;
};

class BatchedTable final : public ArrowTable, public std::enable_shared_from_this<BatchedTable> {
 public:
  BatchedTable(TablePtr table, std::vector<RecordBatch> batches)
      : table_(std::move(table)), batches_(std::move(batches)) {
    size_t most_nulls = 0;
    for (const RecordBatch& batch : batches_) {
      rows_ += batch.group.rows;
      if (batch.group.columns.size() < table_->size() ||
          std::ranges::count(batch.group.columns, batch.group.rows, &ColumnView::nulls) != 0)
        most_nulls = std::max(most_nulls, batch.group.rows);
    }
    zeros_ = std::make_shared<std::vector<__int128_t>>(most_nulls + 1);
  }

  [[nodiscard]] uint64_t rows() const override { return rows_; }
  void export_stream(ArrowArrayStream* stream) const override;

  void export_schema(ArrowSchema& out) const {
    struct Texts {
      TablePtr names;
      std::vector<std::string> formats;
    };
    using Fields = Family<ArrowSchema, Texts>;
    auto fields = std::make_unique<Fields>(table_->size(), Texts{table_, std::vector<std::string>(table_->size())});
    for (uint32_t column = 0; column < table_->size(); ++column) {
      ArrowSchema& field = fields->child(column);
      field.format = (fields->contents.formats[column] = format_of((*table_)[column].type)).c_str();
      field.name = (*table_)[column].name.c_str();
      field.flags = ARROW_FLAG_NULLABLE;
    }
    out = {};
    out.format = "+s";
    out.name = "";
    Fields::hand_over(std::move(fields), out);
  }

  // Past the last batch, `out` is left released, which marks the end.
  void export_batch(size_t index, ArrowArray& out) const {
    out = {};
    if (index >= batches_.size()) return;
    struct Buffers {
      std::shared_ptr<const void> memory;
      std::shared_ptr<const void> zeros;
      std::vector<std::array<const void*, 3>> of_columns;
      const void* of_parent = nullptr;
    };
    using Arrays = Family<ArrowArray, Buffers>;
    const RowGroup& group = batches_[index].group;
    auto arrays = std::make_unique<Arrays>(table_->size(), Buffers{batches_[index].memory, zeros_, {}});
    arrays->contents.of_columns.resize(table_->size());
    const auto or_zeros = [this](const void* buffer) { return buffer != nullptr ? buffer : zeros_->data(); };
    for (uint32_t column = 0; column < table_->size(); ++column) {
      const ColumnView view = column < group.columns.size() ? group.columns[column] : ColumnView{group.rows};
      const bool has_offsets = is_text((*table_)[column].type);
      std::array<const void*, 3>& buffers = arrays->contents.of_columns[column];
      buffers = {view.nulls == 0 ? nullptr : or_zeros(view.validity), or_zeros(view.offsets)};
      buffers[has_offsets ? 2 : 1] = or_zeros(view.values);
      ArrowArray& array = arrays->child(column);
      array.length = static_cast<int64_t>(group.rows);
      array.null_count = static_cast<int64_t>(view.nulls);
      array.n_buffers = has_offsets ? 3 : 2;
      array.buffers = buffers.data();
    }
    out.length = static_cast<int64_t>(group.rows);
    out.n_buffers = 1;
    out.buffers = &arrays->contents.of_parent;
    Arrays::hand_over(std::move(arrays), out);
  }

 private:
  TablePtr table_;
  std::vector<RecordBatch> batches_;
  std::shared_ptr<const std::vector<__int128_t>> zeros_;  // Every buffer of a column that is all null.
  uint64_t rows_ = 0;
};

struct Reader {
  static Reader& of(ArrowArrayStream* stream) { return *static_cast<Reader*>(stream->private_data); }

  std::shared_ptr<const BatchedTable> table;
  size_t next = 0;
};

template <class Action>
int error_code_of(const Action& action) noexcept {
  try {
    action();
    return 0;
  } catch (const std::exception&) {
    return ENOMEM;
  }
}

void BatchedTable::export_stream(ArrowArrayStream* stream) const {
  *stream = {.get_schema =
                 [](ArrowArrayStream* self, ArrowSchema* out) {
                   return error_code_of([&] { Reader::of(self).table->export_schema(*out); });
                 },
             .get_next =
                 [](ArrowArrayStream* self, ArrowArray* out) {
                   return error_code_of([&] { Reader::of(self).table->export_batch(Reader::of(self).next++, *out); });
                 },
             .get_last_error = [](ArrowArrayStream* /*self*/) { return "out of memory"; },
             .release =
                 [](ArrowArrayStream* self) {
                   delete &Reader::of(self);
                   self->release = nullptr;
                 },
             .private_data = new Reader{shared_from_this()}};
}

}  // namespace

std::shared_ptr<const ArrowTable> make_arrow_table(TablePtr table, std::vector<RecordBatch> batches) {
  return std::make_shared<BatchedTable>(std::move(table), std::move(batches));
}

}  // namespace distributary::arrow_output
