<?xml version="1.0" encoding="UTF-8"?>
<!-- A Trace Compass analysis that makes call stacks of ctrace's events; see docs/exports.md. -->
<tmfxml>
	<callstack id="ctrace.calls">
		<callstackGroup name="Calls">
			<level path="processes/*"/>
			<level path="*"/>
			<thread level="1" type="name"/>
		</callstackGroup>
		<stateProvider id="ctrace.calls.stacks" version="1">
			<head>
				<traceType id="org.eclipse.linuxtools.tmf.ui.type.ctf"/>
				<traceType id="org.eclipse.linuxtools.lttng2.ust.tracetype"/>
				<label value="ctrace calls"/>
			</head>
			<location id="stack">
				<stateAttribute type="constant" value="processes"/>
				<stateAttribute type="eventField" value="pid"/>
				<stateAttribute type="eventField" value="tid"/>
				<stateAttribute type="constant" value="CallStack"/>
			</location>
			<eventHandler eventName="ctrace:function_entry">
				<stateChange>
					<stateAttribute type="location" value="stack"/>
					<stateValue type="eventField" value="function" stack="push"/>
				</stateChange>
			</eventHandler>
			<eventHandler eventName="ctrace:function_resume">
				<stateChange>
					<stateAttribute type="location" value="stack"/>
					<stateValue type="eventField" value="function" stack="push"/>
				</stateChange>
			</eventHandler>
			<eventHandler eventName="ctrace:function_piece">
				<stateChange>
					<stateAttribute type="location" value="stack"/>
					<stateValue type="eventField" value="function" stack="push"/>
				</stateChange>
			</eventHandler>
			<eventHandler eventName="ctrace:function_exit">
				<stateChange>
					<stateAttribute type="location" value="stack"/>
					<stateValue type="null" stack="pop"/>
				</stateChange>
			</eventHandler>
			<eventHandler eventName="ctrace:function_suspend">
				<stateChange>
					<stateAttribute type="location" value="stack"/>
					<stateValue type="null" stack="pop"/>
				</stateChange>
			</eventHandler>
		</stateProvider>
	</callstack>
</tmfxml>
