package loader

// Desktop holds the graphics, display and sound libraries, which must match the running machine's drivers and servers.
var Desktop = HostLibraries{
	"libGL.so*", "libEGL.so*", "libGLX.so*", "libGLESv?*.so*", "libOpenGL.so*", "libGLdispatch.so*", "libglapi.so*", "libgbm.so*",
	"libdrm.so*", "libdrm_*.so*", "libvulkan.so*", "libva.so*", "libva-*.so*", "libvdpau.so*",
	"libX11.so*", "libX11-xcb.so*", "libxcb.so*", "libxcb-dri?.so*", "libwayland-client.so*", "libwayland-egl.so*",
	"libasound.so*", "libjack.so*", "libpipewire-*.so*", "libpulse.so*", "libpulse-*.so*",
}
