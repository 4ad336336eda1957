//! Shows each platform's libraries, devices and troubles, and which one programs will use.

fn main() {
    println!("{}", hip_core::diagnose());
}
