// An intrusive list: joining and leaving take constant time and allocate nothing.
#pragma once

namespace madrigal::internal {

// Derive from this to be a member of one List<T> at a time.
template <typename T>
class ListNode {
 public:
  ListNode() = default;
  ListNode(const ListNode&) = delete;
  ListNode& operator=(const ListNode&) = delete;
  ~ListNode() { Unlink(); }

  bool linked() const { return next_ != this; }

  void Unlink() {
    previous_->next_ = next_;
    next_->previous_ = previous_;
    previous_ = next_ = this;
  }

 private:
  template <typename>
  friend class List;

  void LinkBefore(ListNode& successor) {
    Unlink();
    previous_ = successor.previous_;
    next_ = &successor;
    previous_->next_ = this;
    successor.previous_ = this;
  }

  ListNode* previous_ = this;
  ListNode* next_ = this;
};

// A list does not own its members. Adding a member takes it out of its previous list.
template <typename T>
class List {
 public:
  class Iterator {
   public:
    explicit Iterator(ListNode<T>* node) : node_(node) {}
    T& operator*() const { return static_cast<T&>(*node_); }
    void operator++() { node_ = node_->next_; }
    bool operator==(const Iterator&) const = default;

   private:
    ListNode<T>* node_;
  };

  bool empty() const { return !head_.linked(); }
  T& front() const { return static_cast<T&>(*head_.next_); }
  T& back() const { return static_cast<T&>(*head_.previous_); }

  void PushBack(ListNode<T>& member) { member.LinkBefore(head_); }
  void PushFront(ListNode<T>& member) {
    member.Unlink();
    member.LinkBefore(*head_.next_);
  }

  T& PopFront() {
    T& first = front();
    head_.next_->Unlink();
    return first;
  }

  Iterator begin() const { return Iterator(head_.next_); }
  Iterator end() const { return Iterator(&head_); }

 private:
  mutable ListNode<T> head_;
};

}  // namespace madrigal::internal
